import { existsSync } from 'node:fs';
import which from 'which';
import { ADAPTERS, AGENTS, type Agent } from '../../agents/adapters/index.js';
import type { Env } from '../../config/home.js';

export interface FoundAgent {
  agent: Agent;
  /** Where its program is, if that is on the PATH. */
  program: string | null;
  /** The folders with its past sessions and its own memory. */
  history: string[];
}

/** The agents whose program or settings folder is on this machine. It runs none of them. */
export function findAgents(env: Env): FoundAgent[] {
  return AGENTS.flatMap((agent) => {
    const adapter = ADAPTERS[agent];
    const program = adapter.program && env.PATH ? which.sync(adapter.program, { path: env.PATH, nothrow: true }) : null;
    const history = adapter.history(env).filter((path) => existsSync(path));
    return program || existsSync(adapter.folder(env)) ? { agent, program, history } : [];
  });
}
