// OBSOLETE
import * as opening from '../context/opening.js';
import type { Scope } from '../notes/layout.js';
import type { MemoryReader } from '../notes/reader.js';
import { adapterFor } from './adapters/index.js';
export const startingContext = (
  store: MemoryReader,
  { agent, scope, budget }: { agent: string; scope: Scope; budget: number },
) => opening.startingContext(store, { scope, maxBytes: Math.min(budget * 4, adapterFor(agent).context.maxBytes) });
