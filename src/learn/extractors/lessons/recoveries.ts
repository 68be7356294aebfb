import type { Message } from '../../../storage/messages/types.js';
import { fold } from '../../../text/fold.js';
import { sentencesOf } from '../../../text/sentences.js';
import { anyOf } from '../../../text/strings.js';
import { countShared, isCjk } from '../../../text/words.js';
import { type Citation, type Proposal, proposalOf } from '../../proposal.js';
import { type Command, commandsOf, generalised, type ToolRun } from './commands.js';

const NAME = `['"\`]?[\\w@./:=-]{1,60}['"]?`;

/**
 * Errors that are about how or where a command was run, and so will come again. A failing test is about the code of
 * that day. A lesson quotes only what these match, so a tool cannot put a sentence of its own into one.
 */
const ERRORS = {
  usage: new RegExp(
    `(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such) (?:shorthand |json )?(?:flag|option|argument|switch|field|(?:sub)?command):? (?:-- )?${NAME}|missing script:? ${NAME}`,
    'i',
  ),
  missing: new RegExp(
    anyOf(
      '(?<=^|\\s)[a-z][\\w.-]{0,30}: command not found',
      `command not found: ${NAME}`,
      `(?:cannot find (?:module|package)|no module named) ${NAME}`,
      `export named ${NAME} not found`,
    ),
    'im',
  ),
  setting:
    /operation not permitted|permission denied(?: \(publickey\))?|read-only file system|not a (?:tty|terminal|git repository)|device not configured|build constraints exclude all \w+ files|externally-managed-environment|address already in use|\(HTTP 4\d\d\)/i,
};
type Kind = keyof typeof ERRORS;

/** Installs what the project declares, or builds it. One that names a package is not among these. */
const SETS_UP =
  /^(?:(?:npm|pnpm|yarn|bun|uv|poetry|bundle|composer|mise|cargo|go mod|make)(?: run)?(?: --filter[ =]\S+| -r)?(?: run)? (?:install|ci|i|sync|build|generate|tidy|download)(?: --[\w-]+)*|pip3? install (?:-r \S+|-e \.)|(?:source|\.) \S*activate)$/;
/** An error in what these print is most likely a line of the file. */
const PRINTS_FILES = /^(?:cat|sed|awk|grep|rg|jq|less|git (?:show|diff|log))\b/;
const TELLS_CAUSE =
  /\b(?:because|since|until|needs?|requires?|missing|stale|blocks?|blocked|(?:is|are|does|do|has|have|ca)(?: ?not|n't)|ha(?:s|ve) no)\b|因为|需要|缺少|没有|ため|ので|制限|必要/;

const RUNS_TRIED = 15;
const OUTPUT_CHARS = 3000;
/** A pipe hides a failure, but a long output that names an error is more likely a file or a log. */
const HIDDEN_FAILURE_CHARS = 600;
const MAX_COMMAND_CHARS = 160;
const CAUSE_CHARS = { least: 20, most: 220 };
const LEAST_LIKENESS = 0.5;

function errorOf({ resultMessage: { text }, failed }: ToolRun): { kind: Kind; error: string } | undefined {
  const output = text.slice(0, failed ? OUTPUT_CHARS : HIDDEN_FAILURE_CHARS);
  for (const kind of Object.keys(ERRORS) as Kind[]) {
    const error = ERRORS[kind].exec(output)?.[0];
    if (error) return { kind, error };
  }
  return undefined;
}

const hasWorked = (run: ToolRun): boolean => !run.failed && !errorOf(run);

/** The word of a command that a usage error names: "-P" for "invalid option -- P". */
function faultIn({ words }: Command, error: string): string | undefined {
  const name = error.replace(/.* /, '').replace(/^['"`-]+|=.*|['".]+$/g, '');
  return words
    .slice(1)
    .find((word) =>
      name.length === 1
        ? /^-\w+$/.test(word) && word.includes(name)
        : word.replace(/^-+/, '').split(/[=,]/).includes(name),
    );
}

function isAnotherTry(failed: Command, next: Command, fault: string | undefined): boolean {
  if (next.words.includes('--help')) return false;
  if (fault) return next.head === failed.head.replace(` ${fault}`, '') && !next.words.includes(fault);
  const shared = countShared(new Set(failed.words), new Set(next.words));
  return next.head === failed.head && shared >= failed.words.length * LEAST_LIKENESS;
}

/** With other operands it is another job, which may have worked for that reason alone. */
const keepsOperands = (failed: Command, next: Command): boolean =>
  failed.words.every((word) => word.startsWith('-') || next.words.includes(word));

/** The sentence in which the agent named a cause, if that was the next thing that it said. */
function causeBetween(messages: Message[], failure: ToolRun, fix: ToolRun): Citation | undefined {
  const said = messages.find(({ pk, origin }) => pk > failure.resultMessage.pk && origin === 'assistant');
  if (said?.role !== 'assistant' || said.pk > fix.callMessage.pk) return undefined;
  const [first] = sentencesOf(said.text.slice(0, 2 * CAUSE_CHARS.most));
  const quote = first ? said.text.slice(first.start, first.end).replace(/[:：]$/, '') : '';
  const fits = quote.length >= CAUSE_CHARS.least && quote.length <= CAUSE_CHARS.most;
  return fits && TELLS_CAUSE.test(fold(quote)) ? { message: said.pk, quote } : undefined;
}

interface Step {
  run: ToolRun;
  command: Command;
}

const cite = ({ run, command }: Step): Citation => ({ message: run.callMessage.pk, quote: command.text.slice(0, 300) });

/** What made the difference, in a sentence, with the steps that show it. */
function remedyOf(kind: Kind, failed: Command, fix: Step, before: Step[]): { text: string; steps: Step[] } | undefined {
  const setUp = before.filter(({ command }) => SETS_UP.test(command.text) && command.head !== failed.head).slice(-2);
  if (kind === 'missing' && setUp.length > 0) {
    const names = new Set(setUp.map(({ command }) => `\`${command.text}\``));
    return { text: `It worked after ${[...names].join(' and ')}.`, steps: [...setUp, fix] };
  }
  const form = generalised(fix.command);
  const mends = kind === 'usage' || (kind === 'setting' && keepsOperands(failed, fix.command));
  const isWhole = form.length <= MAX_COMMAND_CHARS && !/["'`]/.test(form.replace(/"[^"`]*"|'[^'`]*'/g, ''));
  return mends && isWhole && form !== generalised(failed)
    ? { text: `It worked as \`${form}\`.`, steps: [fix] }
    : undefined;
}

function lessonFrom(messages: Message[], failure: ToolRun, later: ToolRun[]): Proposal | undefined {
  const found = errorOf(failure);
  if (!found) return undefined;
  const { kind, error } = found;
  const failed = commandsOf(failure.call).find((command) =>
    kind === 'usage' ? faultIn(command, error) : !PRINTS_FILES.test(command.head),
  );
  if (!failed) return undefined;
  const fault = kind === 'usage' ? faultIn(failed, error) : undefined;
  const steps = later.filter(hasWorked).flatMap((run) => commandsOf(run.call).map((command) => ({ run, command })));
  const at = steps.findIndex(({ command }) => isAnotherTry(failed, command, fault));
  const fix = steps[at];
  if (!fix) return undefined;
  const remedy = remedyOf(kind, failed, fix, steps.slice(0, at));
  const cause = kind === 'usage' ? undefined : causeBetween(messages, failure, fix.run);
  if (!remedy && !(cause && kind === 'setting')) return undefined;
  const symptom = `\`${failed.head}\` failed with "${error.replace(/["`]/g, "'")}".`;
  return proposalOf({
    body: [
      symptom,
      ...(remedy ? [remedy.text] : []),
      ...(cause ? [`The agent said: ${cause.quote}${isCjk(cause.quote.slice(-1)) ? '。' : '.'}`] : []),
    ].join(' '),
    basis: 'lesson',
    isCopied: true,
    symptom,
    commands: [failed.head],
    errors: [error],
    evidence: [
      cite({ run: failure, command: failed }),
      { message: failure.resultMessage.pk, quote: error },
      ...(cause ? [cause] : []),
      ...(remedy?.steps ?? [fix]).map(cite),
    ],
  });
}

/** A lesson for each command that failed for how it was run, and soon worked. */
export const recoveriesIn = (messages: Message[], runs: ToolRun[]): Proposal[] =>
  runs.flatMap((run, at) => {
    // A call that was made before the failure was seen is no answer to it.
    const later = runs
      .slice(at + 1, at + 1 + RUNS_TRIED)
      .filter(({ callMessage }) => callMessage.pk > run.resultMessage.pk);
    return lessonFrom(messages, run, later) ?? [];
  });
