import { blocksOf } from './messages-server.js';

export const user = (content) => ({ role: 'user', content });
export const assistant = (content) => ({ role: 'assistant', content });
export const text = (words) => ({ type: 'text', text: words });
export const call = (id, name = 'Bash', input = { command: `make ${id}` }) => ({ type: 'tool_use', id, name, input });
export const result = (id, content, more) => ({ type: 'tool_result', tool_use_id: id, content, ...more });
export const thinking = (words) => ({ type: 'thinking', thinking: words, signature: 'c2lnbmVk'.repeat(8) });
export const image = (bytes) => ({
  type: 'image',
  source: { type: 'base64', media_type: 'image/jpeg', data: Buffer.alloc(bytes, 'jpeg').toString('base64') },
});

/** Text of about this many tokens. */
export const filler = (tokens, seed = 'line') =>
  Array.from({ length: Math.ceil(tokens / 8) }, (_, at) => `${seed} ${at} of plain output`.padEnd(31, '.')).join('\n');

/** A request, one tool call with a result of about `tokens`, and the answer. */
export const turn = (name, tokens = 1000, asked = `Please look at part ${name}`) => [
  user(asked),
  assistant([call(`t${name}`)]),
  user([result(`t${name}`, filler(tokens, `out${name}`))]),
  assistant(`Part ${name} is done.`),
];

export const turns = (count, tokens, from = 0) =>
  Array.from({ length: count }, (_, at) => turn(from + at, tokens)).flat();

export const resultsIn = (messages) =>
  messages.flatMap(({ content }) => blocksOf(content)).filter(({ type }) => type === 'tool_result');

/** What the API's cache compares: the blocks, without `cache_control`. */
export const cached = (messages) =>
  messages.map(({ role, content }) =>
    JSON.stringify([role, blocksOf(content).map(({ cache_control: _, ...block }) => block)]),
  );

/** As callers do: one breakpoint, at the end. */
export const withBreakpoint = (messages) =>
  messages.map((message, at) => {
    const isLast = at === messages.length - 1;
    if (!isLast && typeof message.content === 'string') return message;
    const blocks = blocksOf(message.content).map(({ cache_control: _, ...block }) => block);
    if (isLast) blocks.at(-1).cache_control = { type: 'ephemeral' };
    return { ...message, content: blocks };
  });

export const fitterOf =
  (d, session = 's', defaults = {}) =>
  (messages, fields) =>
    d.post(`/v1/sessions/${encodeURIComponent(session)}/fit`, {
      project: 'shop',
      window: 32_000,
      messages,
      ...defaults,
      ...fields,
    });
