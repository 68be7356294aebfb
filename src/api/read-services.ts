import type { HookEvents } from '../agents/hook-events.js';
import type { Lookup } from '../projects/lookup.js';
import type { AgentReads } from '../services/agent-reads.js';
import type { RecallService } from '../services/recall.js';
import type { SignIns } from './web-sign-in.js';

/** The use cases that run on the serving thread. */
export interface ReadServices {
  recall: RecallService;
  hooks: HookEvents;
  agentReads: AgentReads;
  signIns: SignIns;
  lookUpProject(name: string): Lookup;
}
