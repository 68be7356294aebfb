import { signInFromLink } from './api.js';
import { Cell } from './cell.js';

export type Params = Record<string, string | undefined>;

export interface Route {
  view: string;
  params: Params;
}

function read(): Route {
  const [, view, query] = /^#\/(\w+)\??(.*)/.exec(location.hash) ?? [];
  return { view: view ?? 'memories', params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Cell(read());

addEventListener('hashchange', () => signInFromLink().then(() => route.set(read())));

/** The scope that the person chose, as operations take it. */
export function scopeOf({ project, only }: Params): { project?: string; only?: 'user' } {
  if (project) return { project };
  return only === 'user' ? { only } : {};
}

/** A link to a view, which keeps the chosen scope. */
export function hrefTo(view: string, params: Params = {}): string {
  const given = Object.entries({ ...scopeOf(route.value.params), ...params });
  const query = new URLSearchParams(given.flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
  return `#/${view}${query && `?${query}`}`;
}

/** A link to this view, with some parameters changed. */
export const hrefWith = (params: Params): string => hrefTo(route.value.view, { ...route.value.params, ...params });

export function go(href: string): void {
  history.pushState(null, '', href);
  route.set(read());
}

/** Changes parameters without adding an entry to the browser's history, as a filter should. */
export function replaceParams(params: Params): void {
  history.replaceState(null, '', hrefWith(params));
  route.set(read());
}

export const offsetIn = (value: string | undefined): number => (/^\d{1,9}$/.test(value ?? '') ? Number(value) : 0);
