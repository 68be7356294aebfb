// Enough of a shell's grammar to tell which programs a line runs. Nothing is expanded, and nothing here runs it.

const HERE_DOCUMENT = /<<-?[ \t]*['"]?(\w+)['"]?([^\n]*)\n[\s\S]*?(?:\n[ \t]*\1(?=\n|$)|$)/g;
/** An operator, or a word with its quoted parts. A redirection such as `2>&1` is a word. */
const TOKEN = /([;|&\n()]+)|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|>&|[^\s;|&()])+/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"/gs;
/** What may stand before the program's name. */
const PREFIX = /^(?:\w+=.*|sudo|env|time|timeout|nohup|command|exec|if|then|else|do|while|[!{]|\d+[smh]?)$/s;

/** The words of each simple command in a line, from the program's name on. */
export function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token, operator] of line.replace(HERE_DOCUMENT, '$2').replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    const words = commands.at(-1) ?? [];
    if (operator) commands.push([]);
    else if (words.length > 0 || !PREFIX.test(token)) words.push(token.replace(QUOTED, '$1$2'));
  }
  return commands.filter((words) => words.length > 0);
}

/** Whether a command in the line could fail while the line succeeds, as in `npm test | tail`. */
export const mayHideFailure = (line: string): boolean =>
  [...line.trim().matchAll(TOKEN)].some(([, operator]) => operator && /[;|\n]/.test(operator));
