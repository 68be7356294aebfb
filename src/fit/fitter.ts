import type { Home } from '../base/home.js';
import type { Model } from '../engines/model/model.js';
import type { IngestParts } from '../transcripts/ingest.js';
import type { Session } from '../transcripts/store.js';

export interface FitterParts extends IngestParts {
  home: Home;
  model: Model | null;
}

export class Fitter {
  constructor(readonly parts: FitterParts) {}

  async stop(): Promise<void> {}

  /** Erases what is kept of a session outside its transcript. */
  forget(_session: Session): void {}
}
