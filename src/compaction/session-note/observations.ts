import { argumentOf, type Call, callsIn, isOpen, PATH_ARGUMENTS, todosOf } from '../../ingest/calls.js';
import { clip } from '../../text/strings.js';
import { unique } from '../../util/collections.js';
import type { TranscriptRow } from '../transcript-rows.js';

export const SECTIONS = [
  'Title',
  'Current state',
  'Task specification',
  'Files and functions',
  'Workflow',
  'Errors and corrections',
  'Codebase and system documentation',
  'Learnings',
  'Key results',
  'Worklog',
] as const;
export type Section = (typeof SECTIONS)[number];

const ERROR_LINE =
  /^(?:<tool_use_error>|\w*(?:Error|Exception)\b:|(?:error|fatal|panic)(?:\[\w+\]| TS\d+)?:|npm (?:ERR!|error)|(?:--- )?FAIL(?:ED)?\b|Exit code [1-9]).*/gm;
const CORRECTION = /^(?:no\b|nope|wrong|not\b|stop\b|wait\b|actually|that's (?:not|wrong)|don'?t|不对|不是|错了|别)/i;
const FINDING =
  /\b(?:turns out|root cause|the (?:cause|problem|issue|bug|reason|fix) (?:is|was)|I found that|caused by)\b|原因是|问题在于|根因/i;
const DOCUMENT = /(?:\.(?:mdx?|rst|adoc)|(?:^|\/)(?:README|Makefile|package\.json|go\.mod|\w+\.toml))$/i;

const callsOf = ({ role, origin, text }: TranscriptRow): Call[] =>
  role === 'assistant' && origin === 'tool' ? callsIn(text) : [];
const commandOf = (call: Call): string | undefined => argumentOf(call, 'command', 'cmd');
const pathOf = (call: Call): string | undefined => argumentOf(call, ...PATH_ARGUMENTS);
const describe = (call: Call): string => clip(`${call.name} ${pathOf(call) ?? commandOf(call) ?? ''}`, 120);
const latestOfEach = (items: string[]): string[] => unique(items.toReversed()).reverse();

function filesOf(calls: Call[]): string[] {
  const tools = new Map<string, string[]>();
  for (const call of calls) {
    const path = pathOf(call);
    if (!path) continue;
    const used = tools.get(path) ?? [];
    tools.delete(path);
    tools.set(path, unique([...used, call.name]));
  }
  return [...tools].map(([path, used]) => `${clip(path, 200)} (${used.join(', ')})`);
}

function errorsOf(rows: TranscriptRow[]): string[] {
  let lastCalls: Call[] = [];
  return rows.flatMap((row) => {
    if (row.origin === 'human') return CORRECTION.test(row.text) ? `The user corrected: ${clip(row.text, 160)}` : [];
    if (row.origin !== 'tool') return [];
    if (row.role === 'assistant') {
      lastCalls = callsOf(row);
      return [];
    }
    const error = row.text.match(ERROR_LINE)?.slice(0, 2).join(' ') ?? (row.failed ? row.text : '');
    return error ? `${lastCalls.map(describe).slice(0, 2).join(', ') || 'A tool'} failed: ${clip(error, 240)}` : [];
  });
}

/** The last answer of each turn, and a line on what the turn did. */
function turnsOf(rows: TranscriptRow[]): { answer: string; log: string }[] {
  const turns: TranscriptRow[][] = [];
  for (const row of rows) {
    if (row.origin === 'human' || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(row);
  }
  return turns.map((turn) => {
    const calls = turn.flatMap(callsOf);
    const asked = turn[0]?.origin === 'human' ? `"${clip(turn[0].text, 60)}"` : 'Went on';
    const tools = unique(calls.map(({ name }) => name)).map(
      (name) => `${name} ×${calls.filter((call) => call.name === name).length}`,
    );
    const answer = turn.findLast(({ origin }) => origin === 'assistant')?.text ?? '';
    return { answer: clip(answer, 400), log: `${asked}: ${tools.join(', ') || 'no tools'}` };
  });
}

/** The lines for each section that rules can take from a transcript, oldest first. The user's own words are added later. */
export function observe(rows: TranscriptRow[]): Record<Section, string[]> {
  const calls = rows.flatMap(callsOf);
  const turns = turnsOf(rows);
  const answers = rows.filter(({ origin }) => origin === 'assistant');
  const lastAnswer = answers.at(-1);
  const lastCall = calls.at(-1);
  const commands = calls.filter((call) => !pathOf(call)).map((call) => clip(commandOf(call) ?? '', 200));
  const todos = calls.map(todosOf).findLast(Boolean) ?? [];
  return {
    Title: [clip(rows.find(({ origin }) => origin === 'human')?.text ?? '', 80)].filter(Boolean),
    'Current state': [
      ...todos.filter((todo) => !isOpen(todo)).map(({ text }) => `Done: ${text}`),
      ...(lastCall ? [`Last tool call: ${describe(lastCall)}`] : []),
      ...(lastAnswer ? [`The agent last said: ${clip(lastAnswer.text, 400)}`] : []),
      ...todos.filter(isOpen).map(({ text, status }) => `To do (${status}): ${text}`),
    ],
    'Task specification': [],
    'Files and functions': filesOf(calls),
    Workflow: latestOfEach(commands.filter(Boolean)),
    'Errors and corrections': latestOfEach(errorsOf(rows)),
    'Codebase and system documentation': latestOfEach(
      calls.map((call) => clip(argumentOf(call, 'url') ?? pathOf(call) ?? '', 200)),
    ).filter((place) => DOCUMENT.test(place) || /^https?:/.test(place)),
    Learnings: latestOfEach(
      answers.flatMap(({ text }) => text.split(/(?<=[.!?] |[。\n])/).filter((sentence) => FINDING.test(sentence))),
    ).map((sentence) => clip(sentence, 240)),
    'Key results': latestOfEach(turns.slice(0, -1).flatMap(({ answer }) => answer || [])),
    Worklog: turns.map(({ log }) => log),
  };
}
