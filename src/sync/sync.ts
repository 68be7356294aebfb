import type { Home } from '../base/home.js';

export interface SyncParts {
  home: Home;
}

export class Sync {
  constructor(readonly parts: SyncParts) {}

  start(): void {}

  async stop(): Promise<void> {}

  warnings(): string[] {
    return [];
  }

  /** Call it after an erasure, so that no copy of the erased text stays in the home. */
  async erased(): Promise<void> {}
}
