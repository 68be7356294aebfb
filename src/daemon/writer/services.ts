import { importMemoryFile } from '../../agents/memory-import.js';
import type { WriterServices } from '../../api/writer-services.js';
import { ingest } from '../../ingest/ingest.js';
import { lookUpProject } from '../../projects/lookup.js';
import { AgentWrites } from '../../services/agent-writes.js';
import { BacklogService } from '../../services/backlog.js';
import { ChangeService } from '../../services/changes.js';
import { DreamService } from '../../services/dreams.js';
import { ErasureService } from '../../services/erasure.js';
import { ImportService } from '../../services/imports.js';
import { MaintenanceService } from '../../services/maintenance.js';
import { NoteService } from '../../services/notes.js';
import { PageService } from '../../services/pages.js';
import { ProjectMerger } from '../../services/project-merger.js';
import { ProjectService } from '../../services/projects.js';
import { RemoteService } from '../../services/remotes.js';
import { ReviewService } from '../../services/review.js';
import { SessionService } from '../../services/sessions.js';
import { StatusService } from '../../services/status/status.js';
import { Warnings } from '../../services/status/warnings.js';
import { ToolResultService } from '../../services/tool-results.js';
import { NoteBrowser } from '../../services/web/note-browser.js';
import { OverviewService } from '../../services/web/overview.js';
import { SessionBrowser } from '../../services/web/session-browser.js';
import { TaskService } from '../../services/web/tasks.js';
import type { Components } from './components.js';

/** The use cases that operations call, each given the components that it uses. */
export function createWriterServices(components: Components): WriterServices {
  const { home, env, settings, clock, db, store, projects, handEdits, watcher, usage } = components;
  const { intake, transcriptWatcher, extraction, dreamer, schedule } = components;
  const { posts, knownSecrets } = components.ingestion;
  const { model, spend, embeddings, fitter, sync, maintenance } = components;

  const catchUp = (): Promise<void> => transcriptWatcher.catchUp();
  const merger = new ProjectMerger({ store, projects, handEdits, extraction, dreamer, sync });
  const review = new ReviewService({ store, projects, handEdits });
  const warnings = new Warnings({
    home,
    settings,
    store,
    projects,
    handEdits,
    watcher,
    transcriptWatcher,
    intake,
    model,
    embeddings,
    sync,
    maintenance,
  });
  return {
    agentWrites: new AgentWrites({ store, projects, knownSecrets, isExcluded: intake.isExcluded, catchUp }),
    backlog: new BacklogService({ db, model, extraction }),
    changes: new ChangeService({ store, merger }),
    dreams: new DreamService({ store, projects, dreamer, spend }),
    erasure: new ErasureService({
      store,
      handEdits,
      usage,
      posts,
      extraction,
      fitter,
      sync,
      maintenance,
      catchUp,
    }),
    imports: new ImportService({
      db,
      intake,
      ingest: (body, facts, options) => ingest(components.ingestion, body, facts, options),
      importMemoryFile: (path, target) => importMemoryFile({ store, projects, intake, env }, path, target),
    }),
    maintenance: new MaintenanceService({ db, handEdits, maintenance }),
    notes: new NoteService({ store, projects, handEdits, knownSecrets }),
    pages: new PageService({ store, projects }),
    projects: new ProjectService({ db, catalog: store.catalog, projects, merger }),
    remotes: new RemoteService({ store, projects, settings, sync }),
    review,
    sessions: new SessionService({ db, projects, extraction }),
    status: new StatusService({ store, clock, extraction, dreamer, schedule, spend, embeddings, warnings }),
    toolResults: new ToolResultService({ db, fitter }),
    noteBrowser: new NoteBrowser({ store, projects, handEdits, settings, clock }),
    overview: new OverviewService({ store, projects, settings, clock, model, usage, spend, review }),
    sessionBrowser: new SessionBrowser({ store, projects }),
    tasks: new TaskService({ store, projects }),
    fitter,
    transcriptWatcher,
    usage,
    lookUpProject: (name) => lookUpProject({ db, catalog: store.catalog, projects }, name),
  };
}
