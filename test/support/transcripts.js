export const jsonLines = (records) => `${records.map((record) => JSON.stringify(record)).join('\n')}\n`;

const timeAt = (index) => new Date(Date.UTC(2026, 2, 1, 9, 0, index * 5)).toISOString();

/** Claude Code records. A turn is a typed string, or the fields of a record with `content`. */
export function claudeRecords(sessionId, turns, cwd = '/home/dev/shop') {
  return turns.map((turn, index) => {
    const { content, type = 'user', ...fields } = typeof turn === 'string' ? { content: turn } : turn;
    return {
      type,
      uuid: `${sessionId}-${index}`,
      sessionId,
      cwd,
      timestamp: timeAt(index),
      message: { role: type, content },
      ...fields,
    };
  });
}

export const claudeFile = (...args) => jsonLines(claudeRecords(...args));

export const codexItem = (role, text) => [
  'response_item',
  { type: 'message', role, content: [{ type: 'input_text', text }] },
];
export const codexPrompt = (text) => [codexItem('user', text), ['event_msg', { type: 'user_message', message: text }]];
export const codexReply = (text) => [
  ['event_msg', { type: 'agent_message', message: text }],
  codexItem('assistant', text),
];

/** A Codex rollout. Each row is [type, payload]. */
export const codexFile = (meta, rows) =>
  jsonLines(
    [['session_meta', { cwd: '/home/dev/shop', source: 'cli', ...meta }], ...rows].map(([type, payload], index) => ({
      timestamp: timeAt(index),
      type,
      payload,
    })),
  );

/** Raw blocks in a zstd frame, which is valid zstd without needing a compressor. */
export function zstdFrame(text) {
  const data = Buffer.from(text);
  const header = Buffer.alloc(3);
  header.writeUIntLE((data.length << 3) | 1, 0, 3);
  return Buffer.concat([Buffer.from('28b52ffd0058', 'hex'), header, data]);
}
