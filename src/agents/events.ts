// OBSOLETE
import type { Env } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import type { Chooser } from '../context/chooser.js';
import type { Usage } from '../context/usage.js';
import type { IngestParts } from '../ingest/ingest.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import type { Intake } from './intake.js';
import type { TranscriptWatcher } from './transcript-watcher.js';

export type { HookEvent } from './hook-events.js'; // MOVED
export interface AgentParts extends IngestParts {
  settings: Settings;
  env: Env;
  extractor: ExtractionScheduler;
  chooser: Chooser;
  intake: Intake;
  transcriptWatcher: TranscriptWatcher;
  usage: Usage;
}
export const catchUp = ({ transcriptWatcher }: Pick<AgentParts, 'intake' | 'transcriptWatcher'>) =>
  transcriptWatcher.catchUp();
