import { catchUp } from '../agents/events.js';
import { importMemoryFile } from '../agents/memory-import.js';
import type { Services } from '../api/services.js';
import { ingest } from '../ingest/ingest.js';
import { BacklogService } from '../services/backlog.js';
import { ChangeService } from '../services/changes.js';
import { DreamService } from '../services/dreams.js';
import { ErasureService } from '../services/erasure.js';
import { ImportService } from '../services/imports.js';
import { MaintenanceService } from '../services/maintenance.js';
import { NoteService } from '../services/notes.js';
import { PageService } from '../services/pages.js';
import { ProjectMerger } from '../services/project-merger.js';
import { ProjectService } from '../services/projects.js';
import { RemoteService } from '../services/remotes.js';
import { ReviewService } from '../services/review.js';
import { SessionService } from '../services/sessions.js';
import { StatusService } from '../services/status/status.js';
import { Warnings } from '../services/status/warnings.js';
import { ToolResultService } from '../services/tool-results.js';
import { NoteBrowser } from '../services/web/note-browser.js';
import { OverviewService } from '../services/web/overview.js';
import { SessionBrowser } from '../services/web/session-browser.js';
import { TaskService } from '../services/web/tasks.js';
import type { Components } from './components.js';

/** The use cases that operations call, each given the components that it uses. */
export function createServices(components: Components): Services {
  const { home, settings, clock, db, store, projects, handEdits, watcher, usage } = components;
  const { intake, transcriptWatcher, posts, knownSecrets, extractor, dreamer, schedule } = components;
  const { model, spend, embeddings, fitter, sync, upkeep } = components;

  const merger = new ProjectMerger({ store, projects, handEdits, extractor, dreamer, sync });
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
    upkeep,
  });
  return {
    ...components, // OBSOLETE
    backlog: new BacklogService({ db, model, extractor }),
    changes: new ChangeService({ store, merger }),
    dreams: new DreamService({ store, projects, dreamer, spend }),
    erasure: new ErasureService({
      store,
      handEdits,
      usage,
      posts,
      extractor,
      fitter,
      sync,
      upkeep,
      catchUp: () => catchUp(components),
    }),
    imports: new ImportService({
      db,
      intake,
      ingest: (body, facts, options) => ingest(components, body, facts, options),
      importMemoryFile: (path, target) => importMemoryFile(components, path, target),
    }),
    maintenance: new MaintenanceService({ db, handEdits, upkeep }),
    notes: new NoteService({ store, projects, handEdits, knownSecrets }),
    pages: new PageService({ store, projects }),
    projectService: new ProjectService({ db, catalog: store.catalog, projects, merger }),
    remotes: new RemoteService({ store, projects, settings, sync }),
    review,
    sessions: new SessionService({ db, projects, extractor }),
    status: new StatusService({ store, clock, extractor, dreamer, schedule, spend, embeddings, warnings }),
    toolResults: new ToolResultService({ db, fitter }),
    noteBrowser: new NoteBrowser({ store, projects, handEdits, settings, clock }),
    overview: new OverviewService({ store, projects, settings, clock, model, usage, spend, review }),
    sessionBrowser: new SessionBrowser({ store, projects }),
    tasks: new TaskService({ store, projects }),
    fitter,
    transcriptWatcher,
    usage,
  };
}
