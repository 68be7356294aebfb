import { argumentOf, type Call, callsIn } from '../../../ingest/calls.js';
import { isCall, toolUseOf } from '../../../ingest/tool-use.js';
import type { Message } from '../../../storage/messages/types.js';

/** A tool call with its result. */
export interface ToolRun {
  call: Call;
  callMessage: Message;
  resultMessage: Message;
  failed: boolean;
}

/** The calls among these messages that have a result of their own, in order. */
export function runsIn(messages: Message[]): ToolRun[] {
  const open = new Map<string | undefined, Pick<ToolRun, 'call' | 'callMessage'>>();
  return messages.flatMap((message): ToolRun[] => {
    const { calls = [], results = [] } = toolUseOf(message);
    if (isCall(message))
      for (const [at, call] of callsIn(message.text).entries()) open.set(calls[at]?.id, { call, callMessage: message });
    const [result] = results;
    const started = result && results.length === 1 && open.get(result.call);
    return started ? [{ ...started, resultMessage: message, failed: result.failed }] : [];
  });
}

/** One program's part of a shell line. */
export interface Command {
  /** As it was written. */
  text: string;
  words: string[];
  /** The program and its subcommands: "git stash pop". */
  head: string;
}

const MAX_LINE_CHARS = 2000;
const MAX_HEAD_WORDS = 3;
const PART = /(?:"[^"]*"?|'[^']*'?|\d?>&\d|[^"'&|;])+/g;
const WORD = /(?:"[^"]*"?|'[^']*'?|[^\s"'])+/g;
const REDIRECTION = /\s+(?:\d?>|<<|\\$).*/;
/** These only move about or look. How they failed says nothing about the project. */
const ONLY_NAVIGATES =
  /^(?:cd|ls|echo|pwd|head|tail|wc|find|which|sleep|test|true|for|do|done|if|then|fi|export|\/tmp\/.*)$/;

/** The commands on the first line of a shell call. */
export function commandsOf(call: Call): Command[] {
  const line = argumentOf(call, 'command', 'cmd')?.slice(0, MAX_LINE_CHARS) ?? '';
  return (line.match(PART) ?? []).flatMap((part) => {
    const text = part.replace(REDIRECTION, '').trim();
    const words = text.replace(/^git -C \S+/, 'git').match(WORD) ?? [];
    const afterAssignments = words.findIndex((word) => !/^\w+=/.test(word));
    const [program = '', ...rest] = words.slice(Math.max(0, afterAssignments));
    if (!/^[\w./-]+$/.test(program) || ONLY_NAVIGATES.test(program)) return [];
    const end = [...rest, ''].findIndex((word) => !/^[a-z][a-z:-]*$/.test(word));
    return { text, words, head: [program, ...rest.slice(0, end)].slice(0, MAX_HEAD_WORDS).join(' ') };
  });
}

const LONG_WORD_CHARS = 40;

function generalisedWord(original: string): string {
  const word = original.replace(/^(?=\w*\d)[0-9a-f]{7,40}$/, '<id>').replace(/(?<=^|\/)\d+(?=\/|$)/g, 'N');
  if (/^["']?[/~]/.test(word)) return '<path>';
  const isLongString = /^["']/.test(word) && word.length > LONG_WORD_CHARS;
  return isLongString ? `${word[0]}…${word[0]}` : word;
}

/** A command with placeholders for what belongs to one occasion. */
export const generalised = ({ words }: Command): string => words.map(generalisedWord).join(' ');
