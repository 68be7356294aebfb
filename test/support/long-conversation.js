/** A request to `sessions.fit` that persists a tool result and compacts old turns, all of which hold `word`. */
export function overflowing(word) {
  const turns = Array.from({ length: 120 }, (_, turn) => [
    { role: 'user', content: `what about ${word} number ${turn}?` },
    { role: 'assistant', content: `It is fine. ${'More on that. '.repeat(100)}` },
  ]);
  const messages = [
    ...turns.flat(),
    { role: 'user', content: 'show the log' },
    { role: 'assistant', content: [{ type: 'tool_use', id: 't1', name: 'Bash', input: { command: 'cat log' } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't1', content: `${word} log line\n`.repeat(3000) }] },
  ];
  return { project: 'shop', window: 40_000, messages };
}
