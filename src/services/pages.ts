import { summaryLinkTexts, unescapedBody } from '../notes/composed-line.js';
import { linksIn, type Page } from '../notes/page.js';
import type { MemoryStore } from '../notes/store.js';
import { findTaskRecord, taskRecords } from '../notes/task-records.js';
import { memoize } from '../util/collections.js';
import { notFound } from '../util/errors.js';
import type { ReadCounter } from './read-counter.js';
import { type ProjectFinder, type ScopeInput, scopesRead } from './scopes.js';

export interface PageDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
}

/** Where a working link leads. `text` is the link as it stands in the page. */
export interface LinkTarget {
  text: string;
  kind: 'page' | 'memory';
  id: string;
}

export interface LinkedPage extends Page {
  targets: LinkTarget[];
}

export interface PageDetails extends LinkedPage {
  /** The body with the words as they were typed, and not escaped for a Markdown file. */
  text: string;
  backlinks: Page[];
  /** The links to the sessions whose task records it rests on. */
  sessions: { text: string; id: string }[];
}

const linksOf = memoize((page: Page) => linksIn(page.body, page.path));

/** The wiki's pages, with their links resolved. */
export class PageService {
  constructor(private readonly deps: PageDependencies) {}

  /** With `memory`, only the pages that link to that note. */
  list(scope: ScopeInput, memory: string | undefined): LinkedPage[] {
    const { store, projects } = this.deps;
    return store.catalog
      .pages(scopesRead(projects, scope))
      .filter((page) => memory === undefined || this.linksTo(page, 'memory', memory))
      .map((page) => ({ ...page, targets: this.targetsOf(page) }));
  }

  /** Also finds a task record, since search gives those as pages. */
  read(id: string, reads: ReadCounter): PageDetails {
    const { store } = this.deps;
    const pages = store.catalog.pages();
    const page = pages.find((other) => other.id === id) ?? findTaskRecord(store, id);
    if (!page) throw notFound('page', id, '/v1/pages');
    reads.countRead(page.project);
    return {
      ...page,
      text: unescapedBody(page),
      targets: this.targetsOf(page),
      backlinks: pages.filter((other) => other !== page && this.linksTo(other, 'page', id)),
      sessions: this.sessionsOf(page),
    };
  }

  private targetsOf(page: Page): LinkTarget[] {
    const { files } = this.deps.store.catalog;
    return linksOf(page).flatMap(({ text, targets }) => {
      const file = targets.map((path) => files.get(path)).find(Boolean);
      const id = (file?.page ?? file?.note)?.id;
      return id === undefined ? [] : { text, kind: file?.page ? 'page' : 'memory', id };
    });
  }

  private linksTo(page: Page, kind: LinkTarget['kind'], id: string): boolean {
    return this.targetsOf(page).some((target) => target.kind === kind && target.id === id);
  }

  private sessionsOf(page: Page): PageDetails['sessions'] {
    const sessions = new Map(taskRecords(this.deps.store, page.project).map(({ path, session }) => [path, session]));
    return summaryLinkTexts(page.body, page.path).flatMap(({ text, path }) => {
      const id = sessions.get(path);
      return id === undefined ? [] : { text, id };
    });
  }
}
