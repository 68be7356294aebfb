import type { Logger } from 'pino';
import type { AgentParts } from '../agents/events.js';
import { Intake } from '../agents/intake.js';
import { TranscriptWatcher } from '../agents/transcript-watcher.js';
import { Fitter } from '../compaction/fitter.js';
import type { Env, Home } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import { Chooser } from '../context/chooser.js';
import { Usage } from '../context/usage.js';
import { Dreamer } from '../dream/dreamer.js';
import { Schedule } from '../dream/schedule.js';
import { KnownSecrets } from '../ingest/known-secrets.js';
import { Posts } from '../ingest/posts.js';
import type { Extractor } from '../learn/extractors/extractor.js';
import { ModelExtractor } from '../learn/extractors/model.js';
import { rulesExtractor, warmUpRules } from '../learn/extractors/rules/index.js';
import { ExtractionScheduler } from '../learn/scheduler.js';
import { Model } from '../llm/model.js';
import { Spend } from '../llm/spend.js';
import { Maintenance } from '../maintenance/maintenance.js';
import { HandEdits } from '../notes/hand-edits.js';
import { MemoryStore } from '../notes/store.js';
import { MemoryWatcher } from '../notes/watcher.js';
import { Checkout } from '../projects/checkout.js';
import { Projects } from '../projects/projects.js';
import { Embeddings } from '../search/vector/embeddings.js';
import type { Database } from '../storage/database.js';
import { Sync } from '../sync/sync.js';
import { BulkWork } from '../util/bulk-work.js';
import type { Clock } from '../util/time.js';

/** The long-lived objects that do the daemon's work. Only the composition root sees all of them. */
export interface Components extends AgentParts {
  home: Home;
  env: Env;
  handEdits: HandEdits;
  watcher: MemoryWatcher;
  dreamer: Dreamer;
  schedule: Schedule;
  spend: Spend;
  model: Model;
  embeddings: Embeddings;
  fitter: Fitter;
  sync: Sync;
  upkeep: Maintenance;
  bulkWork: BulkWork;
  log: Logger;
}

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

export function assemble({ home, db, settings, env, log, clock = Date.now, extractor }: Foundation): Components {
  const store = new MemoryStore(db, home.memory, clock);
  const projects = new Projects(home.memory);
  const handEdits = new HandEdits(store);
  const watcher = new MemoryWatcher(home.memory, handEdits, log);
  const usage = new Usage(store, clock);
  const spend = new Spend(db, settings['model.dailyTokens'], clock);
  const model = new Model(settings, env, spend, clock);
  const embeddings = new Embeddings({ store, home, env, settings, log });
  const byModel = new ModelExtractor({
    store,
    model,
    instructionsOf: (project, maxBytes, signal) =>
      new Checkout(project === null ? [] : projects.get(project).folders, env, signal).instructions(maxBytes),
  });
  const bulkWork = new BulkWork();
  const learning = { bulkWork, store, model, embeddings, settings, clock, log };
  const scheduler = new ExtractionScheduler({
    ...learning,
    extractor: () => extractor ?? (model.isOn ? byModel : rulesExtractor),
  });
  const onStored = scheduler.onStored.bind(scheduler);
  const shared = {
    db,
    home,
    store,
    projects,
    handEdits,
    usage,
    extractor: scheduler,
    settings,
    clock,
    log,
    env,
    spend,
    model,
    embeddings,
    onStored,
    bulkWork,
    warmUp: warmUpRules,
    tempFolder: home.temp,
    posts: new Posts(),
    knownSecrets: new KnownSecrets(db, home.root),
  };
  const dreamer = new Dreamer({ ...shared, lockPath: home.dreamLock });
  const intake = new Intake(shared);
  return {
    ...shared,
    watcher,
    chooser: new Chooser(model, log),
    dreamer,
    schedule: new Schedule(dreamer, shared),
    intake,
    fitter: new Fitter(shared),
    sync: new Sync(shared),
    upkeep: new Maintenance(shared),
    transcriptWatcher: new TranscriptWatcher(intake, shared),
  };
}
