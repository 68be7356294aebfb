import { argumentOf, type Call, PATH_ARGUMENTS } from '../../../ingest/calls.js';
import { fold } from '../../../text/fold.js';
import { type Proposal, proposalOf } from '../../proposal.js';
import type { ToolRun } from './commands.js';

/** An agent's own notes. Instruction files are the project's, and every agent reads those already. */
const MEMORY_FILE = /(?:^|[/\\])\.\w+[/\\](?:.*[/\\])?(?:agent-)?memor(?:y|ies)[/\\].*\.md$|^\/memories\//;
const WRITTEN = ['content', 'new_string', 'newString', 'file_text', 'new_str', 'insert_text'];
const REPLACED = ['old_string', 'oldString', 'old_str'];
const NEXT_ARGUMENT = new RegExp(
  `\\n(?:${[...WRITTEN, ...REPLACED, ...PATH_ARGUMENTS, 'replace_all', 'command'].join('|')}): `,
);

/** Most of such a file is a log of progress. A lesson says what goes wrong, or what something takes. */
const TEACHES =
  /\b(?:because|otherwise|fail(?:s|ed|ing)|breaks?|causes?|silently|gotcha|pitfall|workaround|requires?|must|(?:does|do|ca|wo)(?: ?not|n't))\b|因为|否则|必须|导致|无法|必[须須]|ため|できない|失败/;
/** It depends on the line before it, is only code, or tells the reader what to do. */
const NO_LESSON =
  /^\W*(?:why|how to apply)\W*:|^(?:\S+ )?(?:it|this|that|these|those|they|them)\b|^`[^`]*`$|^\W*(?:ask|avoid|run|use|prefer|add|create|check|keep|call|skip|send|push|delete|remove|install|set|disable)\b/;
const ENTRY_CHARS = { least: 25, most: 500 };
const MAX_PER_WRITE = 5;

/** An argument with all its lines. */
function textOf({ text }: Call, names: string[]): string {
  const opening = new RegExp(`^(?:${names.join('|')}): `, 'm').exec(text);
  return opening ? (text.slice(opening.index + opening[0].length).split(NEXT_ARGUMENT)[0] ?? '') : '';
}

/** The lines that a write adds, each with the heading that gives it a subject. */
function entriesOf(call: Call): { heading: string; line: string }[] {
  const old = new Set(textOf(call, REPLACED).split('\n'));
  // A file with front matter holds one memory, which its description sums up.
  const description = /^---\n(?:.+\n){0,10}?description: "?(.+?)"?\n/.exec(textOf(call, WRITTEN))?.[1];
  if (description) return [{ heading: '', line: description }];
  const written = textOf(call, WRITTEN).replace(/```[\s\S]*?(?:```|$)/g, '');
  let heading = '';
  return written.split('\n').flatMap((line) => {
    if (line.startsWith('#')) heading = line.replace(/^#+\s*/, '');
    // An indented line, a row and one that ends in a colon are parts of something larger.
    if (old.has(line) || /^[#\s|]|[:：]\W*$|\[\.\.\.\]/.test(line)) return [];
    return { heading, line: line.replace(/^(?:[-*]|\d+\.) (?:\[[^\]]*\]\([^)]*\)\W{0,4})?/, '').trim() };
  });
}

/** What an agent wrote into its own memory as a lesson, which no other agent would see. */
export const ownMemoryIn = (runs: ToolRun[]): Proposal[] =>
  runs
    .filter(({ call, failed }) => !failed && MEMORY_FILE.test(argumentOf(call, ...PATH_ARGUMENTS) ?? ''))
    .flatMap(({ call, callMessage }) =>
      entriesOf(call)
        .filter(({ line }) => line.length >= ENTRY_CHARS.least && line.length <= ENTRY_CHARS.most)
        .filter(({ line }) => TEACHES.test(fold(line)) && !NO_LESSON.test(fold(line)))
        .slice(0, MAX_PER_WRITE)
        .map(({ heading, line }) =>
          proposalOf({
            body: `${line}${heading ? ` (${heading})` : ''}`.replaceAll('**', ''),
            basis: 'lesson',
            isCopied: true,
            evidence: [{ message: callMessage.pk, quote: line }],
          }),
        ),
    );
