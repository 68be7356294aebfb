import type { Maintenance } from '../maintenance/maintenance.js';
import type { HandEdits } from '../notes/hand-edits.js';
import { rebuildIndex } from '../search/lexical/rebuild.js';
import type { Database } from '../storage/database.js';

export interface MaintenanceDependencies {
  db: Database;
  handEdits: Pick<HandEdits, 'confirm'>;
  maintenance: Pick<Maintenance, 'expire'>;
}

/** The repairs and clean-ups that a person asks for. */
export class MaintenanceService {
  constructor(private readonly deps: MaintenanceDependencies) {}

  /** Removes now what the retention settings no longer keep. */
  expire(): ReturnType<Maintenance['expire']> {
    return this.deps.maintenance.expire();
  }

  /** Returns how many messages were indexed. */
  rebuildSearchIndex(): Promise<number> {
    return rebuildIndex(this.deps.db);
  }

  /** Ends the pause after a mass deletion under memory/. Returns how many files were restored or forgotten. */
  confirmDeletion(action: 'restore' | 'forget'): number {
    return this.deps.handEdits.confirm(action);
  }
}
