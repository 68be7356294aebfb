import { daemon } from './daemon.js';
import { blocksOf, messagesServer } from './messages-server.js';

/** All the text of a request, tool results included. */
export const textIn = ({ messages }) =>
  messages
    .flatMap(({ content }) => blocksOf(content))
    .map((block) => block.text ?? block.content ?? '')
    .join('\n');

/** The messages that a request shows, as a model would read them. */
export const shownIn = (request) =>
  [...textIn(request).matchAll(/<message n="(\d+)" from="(\w+)"[^>]*>\n([\s\S]*?)\n<\/message>/g)].map(
    ([, n, from, text]) => ({ n: Number(n), from, text }),
  );

/** Cites the shown message that holds `within`. */
export const cite = (request, quote, within = quote) => ({
  message: shownIn(request).findLast(({ text }) => text.includes(within))?.n ?? -1,
  quote,
});

export const noteIdIn = (request, words) =>
  textIn(request)
    .split('\n')
    .find((line) => line.startsWith('- ') && line.includes(words))
    ?.split(' ')[1];

export const answer = (operations = [], summary = '') => ({ json: { operations, summary } });
export const add = (body, evidence, fields = {}) => ({ op: 'add', type: 'feedback', body, evidence, ...fields });

export const isDream = (request) => request.tools !== undefined;

export async function withModel(script, { env, ...options } = {}) {
  const server = await messagesServer(script);
  return { server, d: await daemon({ env: { ...server.env, ...env }, ...options }) };
}

/** A clock that a test can move on. */
export function movableClock() {
  const clock = () => Date.now() + clock.ahead;
  clock.ahead = 0;
  return clock;
}

/**
 * Scripts a dream. `turns` has, by phase, a list of turns, each a list of `[tool, input]` or a function of the request
 * that gives one. Every tool result is pushed to the script's `results`.
 */
export function dreaming(turns, otherwise = () => answer()) {
  const script = async (request) => {
    if (!isDream(request)) return otherwise(request);
    const blocks = request.messages.map(({ content }) => blocksOf(content));
    script.results.push(...blocks.at(-1).flatMap(({ type, content }) => (type === 'tool_result' ? content : [])));
    const phaseOf = (list) => /^(Orient|Gather|Consolidate|Prune)\./.exec(list.at(-1).text ?? '')?.[1].toLowerCase();
    const start = blocks.findLastIndex(phaseOf);
    const turn = turns[phaseOf(blocks[start])]?.[(blocks.length - 1 - start) / 2];
    const step = typeof turn === 'function' ? await turn(request) : turn;
    return Array.isArray(step) ? { thinking: 'Let me see.', calls: step } : (step ?? { text: 'Done.' });
  };
  script.results = [];
  return script;
}
