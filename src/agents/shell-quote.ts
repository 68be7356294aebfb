// The shell in which an agent runs its hooks, and in which a person types: PowerShell on Windows, and sh elsewhere.

const isPlain = (word: string): boolean => /^[\w@+=:,./-]+$/.test(word);

const posixWord = (word: string): string => (isPlain(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** PowerShell takes typographic single quotes for quotes too, and reads a comma or a leading @ as an operator. */
const powerShellWord = (word: string): string =>
  /^[\w-]+$/.test(word) ? word : `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`;

export function shellLine(words: string[], platform: NodeJS.Platform = process.platform): string {
  if (platform !== 'win32') return words.map(posixWord).join(' ');
  const line = words.map(powerShellWord).join(' ');
  // Without the call operator, a quoted program is only a string.
  return line.startsWith("'") ? `& ${line}` : line;
}
