import type { AgentParts } from '../agents/events.js';
import type { TranscriptWatcher } from '../agents/transcript-watcher.js';
import type { Fitter } from '../compaction/fitter.js';
import type { Env, Home } from '../config/home.js';
import type { Dreamer } from '../dream/dreamer.js';
import type { Schedule } from '../dream/schedule.js';
import type { Model } from '../llm/model.js';
import type { Spend } from '../llm/spend.js';
import type { Maintenance } from '../maintenance/maintenance.js';
import type { HandEdits } from '../notes/hand-edits.js';
import type { Scope } from '../notes/layout.js';
import type { MemoryWatcher } from '../notes/watcher.js';
import type { Embeddings } from '../search/vector/embeddings.js';
import type { BacklogService } from '../services/backlog.js';
import type { ChangeService } from '../services/changes.js';
import type { DreamService } from '../services/dreams.js';
import type { ErasureService } from '../services/erasure.js';
import type { ImportService } from '../services/imports.js';
import type { MaintenanceService } from '../services/maintenance.js';
import type { NoteService } from '../services/notes.js';
import type { PageService } from '../services/pages.js';
import type { ProjectService } from '../services/projects.js';
import type { ReadCounter } from '../services/read-counter.js';
import type { RemoteService } from '../services/remotes.js';
import type { ReviewService } from '../services/review.js';
import { findScope, registerScope, type ScopeInput } from '../services/scopes.js';
import type { SessionService } from '../services/sessions.js';
import type { StatusService } from '../services/status/status.js';
import type { ToolResultService } from '../services/tool-results.js';
import type { NoteBrowser } from '../services/web/note-browser.js';
import type { OverviewService } from '../services/web/overview.js';
import type { SessionBrowser } from '../services/web/session-browser.js';
import type { TaskService } from '../services/web/tasks.js';
import type { Sync } from '../sync/sync.js';

// OBSOLETE
interface LegacyBag extends AgentParts {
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
}

/** The use cases that operations call. */
export type Services = LegacyBag & {
  backlog: BacklogService;
  changes: ChangeService;
  dreams: DreamService;
  erasure: ErasureService;
  imports: ImportService;
  maintenance: MaintenanceService;
  notes: NoteService;
  pages: PageService;
  projectService: ProjectService;
  remotes: RemoteService;
  review: ReviewService;
  sessions: SessionService;
  status: StatusService;
  toolResults: ToolResultService;
  noteBrowser: NoteBrowser;
  overview: OverviewService;
  sessionBrowser: SessionBrowser;
  tasks: TaskService;
  fitter: Pick<Fitter, 'fit' | 'note'>;
  transcriptWatcher: Pick<TranscriptWatcher, 'sync'>;
  /** The web page's calls get one that counts nothing. */
  usage: ReadCounter;
};

// OBSOLETE
export const namedScope = ({ projects }: LegacyBag, input: ScopeInput, isWrite = false): Scope | undefined =>
  isWrite ? registerScope(projects, input) : findScope(projects, input);
