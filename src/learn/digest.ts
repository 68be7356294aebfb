import { argumentOf, type Call, callsIn, PATH_ARGUMENTS } from '../ingest/calls.js';
import { hasFailed, isAboutAgentMemory, isCall, toolUseOf } from '../ingest/tool-use.js';
import { exclusionReason, isChoice, type Message } from '../storage/messages/types.js';
import { dayAt } from '../text/dates.js';
import { pastedSpans } from '../text/pasted.js';
import { byteLength, clip, oneLine, truncateMiddle } from '../text/strings.js';

// The digest is what a model reads of a session: what was said, and a line for what was done. A message's number is
// its pk. What a text claims about its author counts for nothing, since the validator goes by the stored origin.

/** The most characters that are shown of each kind of text. */
const CHARS = {
  pasted: 700,
  agent: 3000,
  command: 140,
  argument: 70,
  failure: 360,
  shortResult: 120,
  report: 500,
  ownMemory: 900,
  question: 500,
  plan: 1200,
};

const SHELL = /bash|shell|exec|terminal|command/i;
const DELEGATES = /^(?:task|agent|taskoutput|invoke_agent|wait|wait_agent)$/i;
const ASKS = /^(?:askuserquestion|ask_user|request_user_input|question)$/i;
/** To-do lists and the like, which repeat what the agent says in prose. */
const BOOKKEEPING = /^(?:todo\w*|write_todos|task(?:create|update|list|get)|update_plan|toolsearch|write_stdin)$/i;
const SLASH_COMMAND = /<command-name>([^<\n]{1,80})<\/command-name>/;
const REPORT = /^<(?:task-notification|teammate-message|subagent_notification)\b/;
const PLAN = /^Implement the following plan:/;
const INTERRUPTION = /^\[Request interrupted by user|^<turn_aborted/;

/** Disarms the digest's own tags in a text, so that it cannot close its entry or open another. */
export const escapeTags = (text: string): string => text.replace(/<(?=\/?(?:message|pasted|session|notes)\b)/gi, '‹');

const line = (text: string, max: number): string => escapeTags(oneLine(truncateMiddle(text.trim(), max)));

/** All that the person typed, and both ends of what they pasted. */
export function typedText(text: string): string {
  let shown = '';
  let done = 0;
  for (const { start, end } of pastedSpans(text)) {
    shown += `${escapeTags(text.slice(done, start))}<pasted>${escapeTags(truncateMiddle(text.slice(start, end), CHARS.pasted))}</pasted>`;
    done = end;
  }
  return shown + escapeTags(text.slice(done));
}

/** Shortens each long absolute path to its last three parts. */
const withoutFolders = (text: string): string =>
  text.replace(/(?<![\w:/.])(?:\/[\w.@-]+){3,}(?=(?:\/[\w.@-]+){3}(?![\w/.@-]))\//g, '');

function callLine(call: Call): string {
  const input = call.text.slice(call.text.indexOf(']') + 1);
  const command = SHELL.test(call.name)
    ? /^(?:command|cmd): ([\s\S]*?)(?=\n\w+: |$(?![\s\S]))/m.exec(input)?.[1]
    : undefined;
  if (command) return `${call.name}: ${line(withoutFolders(command), CHARS.command)}`;
  const patched = [...input.matchAll(/^\*\*\* \w+ File: (.+)$/gm)].map(([, path]) => path).join(' ');
  const subject =
    argumentOf(call, ...PATH_ARGUMENTS, 'skill', 'description', 'pattern', 'query', 'url') ?? (patched || input);
  const helper = [argumentOf(call, 'subagent_type'), argumentOf(call, 'model')].filter(Boolean).join(', ');
  return `${call.name}${helper && ` (${clip(helper, 40)})`}: ${escapeTags(clip(withoutFolders(subject.slice(0, 1000)), CHARS.argument))}`;
}

function callText(message: Message): string {
  const written =
    isAboutAgentMemory(message) &&
    /^(?:content|new_string|file_text|observations): ([\s\S]*?)(?=\n(?:file_path|old_string): |$(?![\s\S]))/m.exec(
      message.text,
    )?.[1];
  const calls = callsIn(message.text).filter(({ name }) => !BOOKKEEPING.test(name));
  return calls.map(callLine).join('; ') + (written ? ` writes: ${line(written, CHARS.ownMemory)}` : '');
}

/** Codex frames each output with lines about the process. */
const withoutFrame = (output: string): string =>
  output.replace(
    /^(?:Command: .*\n)?(?:(?:Chunk ID|Wall time|Process \w+|Exit code: 0|Original token count).*\n)+Output:\n/,
    '',
  );

function resultText(message: Message, tool: string): string {
  if (hasFailed(message)) return `failed: ${line(withoutFrame(message.text), CHARS.failure)}`;
  if (DELEGATES.test(tool)) return `report: ${line(message.text, CHARS.report)}`;
  if (ASKS.test(tool)) return `→ ${line(message.text, CHARS.question)}`;
  const output = withoutFrame(message.text.slice(0, 2000)).trim();
  const isShort = output && message.text.length <= 2000 && output.length <= CHARS.shortResult;
  return isShort && (SHELL.test(tool) || !tool) ? `→ ${line(output, CHARS.shortResult)}` : '';
}

/** Most of what the agent program injects is left out: it grounds nothing, and holds dreamd's own context. */
function harnessText(text: string): string {
  const command = SLASH_COMMAND.exec(text.slice(0, 500))?.[1];
  if (command) return `(The person ran ${command}.)`;
  if (INTERRUPTION.test(text)) return '(The person interrupted.)';
  if (PLAN.test(text)) return `(A plan, not the person's words: ${line(text, CHARS.plan)})`;
  return REPORT.test(text) ? `(A sub-agent's report: ${line(text, CHARS.report)})` : '';
}

function speakerOf(message: Message): string {
  if (message.origin === 'human') return 'person';
  if (isChoice(message)) return 'picked';
  return message.origin === 'tool' ? 'tool' : 'agent';
}

/** A message in full, or the given part of it. Only the person's carry their date. */
export function messageEntry(message: Message, text: string, attributes = ''): string {
  const day = message.origin === 'human' ? ` on="${dayAt(message.timestamp)}"` : '';
  return `<message n="${message.pk}" from="${speakerOf(message)}"${day}${attributes}>\n${text}\n</message>`;
}

/** Makes the entries of one session, in order. It remembers calls, to know what each result answers. */
export class DigestEntries {
  private readonly toolsById = new Map<string, string>();
  private lastTool = '';
  private lastLine = '';

  /** Empty for a message that is left out. */
  of(message: Message): string {
    const { origin, text, pk } = message;
    if (exclusionReason(message) || !text) return '';
    if (origin === 'human') return messageEntry(message, typedText(text));
    if (isChoice(message)) return messageEntry(message, escapeTags(truncateMiddle(text, CHARS.agent)));
    if (origin === 'assistant') return `[${pk}] agent: ${line(text, CHARS.agent)}`;
    if (origin === 'harness') return harnessText(text);
    const shown = this.toolText(message);
    // Ten edits of one file in a row say no more than one.
    if (!shown || shown === this.lastLine) return '';
    this.lastLine = shown;
    return `[${pk}] ${shown}`;
  }

  private toolText(message: Message): string {
    const { calls = [], results = [] } = toolUseOf(message);
    if (!isCall(message)) return resultText(message, this.toolsById.get(results[0]?.call ?? '') ?? this.lastTool);
    for (const { id, name } of calls) if (id) this.toolsById.set(id, name);
    this.lastTool = callsIn(message.text).at(-1)?.name ?? '';
    return callText(message);
  }
}

export interface Digest {
  /** Empty if none of the messages is shown. */
  text: string;
  /** The messages that it covers whole. */
  messages: Message[];
  /** Set if it ends inside a long typed message: that message, and how much of its `typedText` is covered. */
  partial?: { message: Message; offset: number };
}

/** The messages that a digest covers, whole or in part. */
export const messagesIn = ({ messages, partial }: Pick<Digest, 'messages' | 'partial'>): Message[] =>
  partial ? [...messages, partial.message] : messages;

/** What each piece of a long message repeats of the one before, so that a sentence on the cut is seen whole. */
const OVERLAP_CHARS = 200;
/** The messages of one round are all held in memory for the validator. */
export const MAX_SOURCE_CHARS = 4_000_000;

/** Moves an offset that is inside a surrogate pair to the start of the pair. */
const betweenCharacters = (text: string, at: number): number => (/[\uDC00-\uDFFF]/.test(text[at] ?? '') ? at - 1 : at);

/** A piece of a typed message from `offset` on. It ends at the end of a line, if one is near. */
function pieceOf(message: Message, offset: number, maxBytes: number): Digest {
  const text = message.origin === 'human' ? typedText(message.text) : escapeTags(message.text.slice(0, maxBytes / 4));
  const start = betweenCharacters(text, Math.max(0, offset - OVERLAP_CHARS));
  const fits = start + new TextEncoder().encodeInto(text.slice(start, start + maxBytes), new Uint8Array(maxBytes)).read;
  const lineEnd = text.lastIndexOf('\n', fits - 1) + 1;
  const end = fits < text.length && lineEnd > fits - (fits - start) / 4 ? lineEnd : fits;
  const entry = messageEntry(message, text.slice(start, end).toWellFormed(), ' part="true"');
  return end < text.length
    ? { text: entry, messages: [], partial: { message, offset: end } }
    : { text: entry, messages: [message] };
}

/** As many messages as fit, or a piece of one that is too long alone. `offset` is from the last digest's `partial`. */
export function nextDigest(unread: Iterable<Message>, offset: number, maxBytes: number): Digest {
  const entries = new DigestEntries();
  const shown: string[] = [];
  const messages: Message[] = [];
  let room = maxBytes;
  let sourceChars = 0;
  for (const message of unread) {
    if (messages.length === 0 && offset > 0) return pieceOf(message, offset, maxBytes);
    const entry = entries.of(message);
    room -= entry ? byteLength(entry) + 1 : 0;
    if (room < 0 && messages.length === 0) return pieceOf(message, 0, maxBytes);
    if (room < 0) break;
    if (entry) shown.push(entry);
    messages.push(message);
    sourceChars += message.text.length;
    if (sourceChars > MAX_SOURCE_CHARS) break;
  }
  return { text: shown.join('\n'), messages };
}

/** A session in which nothing was typed and nothing failed has nothing to teach. */
export const mayTeach = (message: Message): boolean =>
  !exclusionReason(message) && (message.origin === 'human' || isChoice(message) || hasFailed(message));
