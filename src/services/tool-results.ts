import type { Fitter } from '../compaction/fitter.js';
import type { Database } from '../storage/database.js';
import { getSession } from '../storage/sessions/sessions.js';

export interface ToolResultDependencies {
  db: Database;
  fitter: Pick<Fitter, 'toolResults'>;
}

/** The tool results that compaction moved out of a conversation and into files. */
export class ToolResultService {
  constructor(private readonly deps: ToolResultDependencies) {}

  /** `offset` and `length` are in bytes. Without `length`, it reads to the end. */
  read(session: string, toolUseId: string, offset: number, length: number | undefined) {
    const { db, fitter } = this.deps;
    return fitter.toolResults(getSession(db, session).id).read(toolUseId, offset, length);
  }
}
