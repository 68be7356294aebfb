import { randomUUID } from 'node:crypto';
import { ensure } from './figures.js';
import type { Connection, Server } from './server.js';

/** Sends what Claude Code's hook sends when a new session starts in `cwd`. Returns how long the answer took. */
export async function timeSessionStart(server: Server, cwd: string, connection?: Connection): Promise<number> {
  const event = { agent: 'claude-code', event: 'SessionStart', session: randomUUID(), cwd, source: 'startup' };
  const started = performance.now();
  const answer = await server.send('/v1/hooks', JSON.stringify(event), connection);
  const time = performance.now() - started;
  // These homes have notes only in projects, so a listed note shows that the folder led to one.
  ensure(/^- /m.test(JSON.parse(answer).context), "a context with the project's notes in it");
  return time;
}
