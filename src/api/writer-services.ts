import type { TranscriptWatcher } from '../agents/transcript-watcher.js';
import type { Fitter } from '../compaction/fitter.js';
import type { Lookup } from '../projects/lookup.js';
import type { AgentWrites } from '../services/agent-writes.js';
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
import type { SessionService } from '../services/sessions.js';
import type { StatusService } from '../services/status/status.js';
import type { ToolResultService } from '../services/tool-results.js';
import type { NoteBrowser } from '../services/web/note-browser.js';
import type { OverviewService } from '../services/web/overview.js';
import type { SessionBrowser } from '../services/web/session-browser.js';
import type { TaskService } from '../services/web/tasks.js';

/** The use cases that run on the writer thread. */
export interface WriterServices {
  agentWrites: AgentWrites;
  backlog: BacklogService;
  changes: ChangeService;
  dreams: DreamService;
  erasure: ErasureService;
  imports: ImportService;
  maintenance: MaintenanceService;
  notes: NoteService;
  pages: PageService;
  projects: ProjectService;
  remotes: RemoteService;
  review: ReviewService;
  sessions: SessionService;
  status: StatusService;
  toolResults: ToolResultService;
  noteBrowser: NoteBrowser;
  overview: OverviewService;
  sessionBrowser: SessionBrowser;
  tasks: TaskService;
  fitter: Pick<Fitter, 'fit' | 'sessionNote'>;
  transcriptWatcher: Pick<TranscriptWatcher, 'sync'>;
  /** The web page's calls get one that counts nothing. */
  usage: ReadCounter;
  lookUpProject(name: string): Lookup;
}
