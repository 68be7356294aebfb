import type { Logger } from 'pino';
import { Intake } from '../../agents/intake.js';
import { TranscriptWatcher } from '../../agents/transcript-watcher.js';
import { Fitter } from '../../compaction/fitter.js';
import type { Env, Home } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';
import { Chooser } from '../../context/chooser.js';
import { Usage } from '../../context/usage.js';
import { Dreamer } from '../../dream/dreamer.js';
import { DreamSchedule } from '../../dream/schedule.js';
import { KnownSecrets } from '../../ingest/known-secrets.js';
import { Posts } from '../../ingest/posts.js';
import type { Extractor } from '../../learn/extractors/extractor.js';
import { ModelExtractor } from '../../learn/extractors/model.js';
import { rulesExtractor } from '../../learn/extractors/rules/index.js';
import { ExtractionScheduler } from '../../learn/scheduler.js';
import { Model } from '../../llm/model.js';
import { Spend } from '../../llm/spend.js';
import { Maintenance } from '../../maintenance/maintenance.js';
import { HandEdits } from '../../notes/hand-edits.js';
import { MemoryStore } from '../../notes/store.js';
import { MemoryWatcher } from '../../notes/watcher.js';
import { Checkout } from '../../projects/checkout.js';
import { Projects } from '../../projects/projects.js';
import { Embeddings } from '../../search/vector/embeddings.js';
import type { Database } from '../../storage/database.js';
import { Sync } from '../../sync/sync.js';
import { BulkWork } from '../../util/bulk-work.js';
import type { Clock } from '../../util/time.js';

/** What tests and benchmarks put in place of the real thing. */
export interface Overrides {
  clock?: Clock | undefined;
  /** Instead of the one that the settings ask for. */
  extractor?: Extractor | undefined;
}

interface Foundation extends Overrides {
  home: Home;
  db: Database;
  settings: Settings;
  env: Env;
  log: Logger;
}

/** The writer's long-lived objects. Only the composition root sees all of them. */
export type Components = ReturnType<typeof assemble>;

/** Builds each component from those that it uses. */
export function assemble({ home, db, settings, env, log, clock = Date.now, extractor }: Foundation) {
  const bulkWork = new BulkWork();

  // Memory.
  const store = new MemoryStore(db, home.memory, clock);
  const projects = new Projects(home.memory);
  const handEdits = new HandEdits(store);
  const watcher = new MemoryWatcher(home.memory, handEdits, log);
  const usage = new Usage(store, clock);

  // Models.
  const spend = new Spend(db, settings['model.dailyTokens'], clock);
  const model = new Model(settings, env, spend, clock);
  const embeddings = new Embeddings({ store, home, env, settings, log });
  const chooser = new Chooser(model, log);

  // Learning.
  const modelExtractor = new ModelExtractor({
    store,
    model,
    instructionsOf: (project, maxBytes, signal) =>
      new Checkout(project === null ? [] : projects.get(project).folders, env, signal).instructions(maxBytes),
  });
  const extraction = new ExtractionScheduler({
    store,
    model,
    embeddings,
    bulkWork,
    settings,
    clock,
    log,
    extractor: () => extractor ?? (model.isOn ? modelExtractor : rulesExtractor),
  });
  const dreamer = new Dreamer({
    store,
    projects,
    handEdits,
    usage,
    model,
    embeddings,
    bulkWork,
    settings,
    env,
    clock,
    log,
    extraction,
    lockPath: home.dreamLock,
  });
  const schedule = new DreamSchedule(dreamer, { store, usage, settings, clock, log });

  // The ways in for transcripts.
  const ingestion = {
    db,
    store,
    projects,
    bulkWork,
    clock,
    tempFolder: home.temp,
    posts: new Posts(),
    knownSecrets: new KnownSecrets(db, home.root),
    onStored: extraction.onStored.bind(extraction),
  };
  const intake = new Intake({ ...ingestion, home, settings, env, log });
  const transcriptWatcher = new TranscriptWatcher(intake, { db, home, log });
  const fitter = new Fitter({ ...ingestion, home, model, settings, log });

  const sync = new Sync({ store, projects, handEdits, bulkWork, home, settings, env, clock, log });
  const maintenance = new Maintenance({ db, store, usage, bulkWork, home, settings, clock, log });

  return {
    home,
    db,
    settings,
    env,
    log,
    clock,
    bulkWork,
    store,
    projects,
    handEdits,
    watcher,
    usage,
    spend,
    model,
    embeddings,
    chooser,
    extraction,
    dreamer,
    schedule,
    ingestion,
    intake,
    transcriptWatcher,
    fitter,
    sync,
    maintenance,
  };
}
