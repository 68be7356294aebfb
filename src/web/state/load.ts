import { useEffect, useRef, useState } from 'preact/hooks';
import { type ApiError, call, type InputOf, key, type OutputOf, type PageOperation } from './api.js';
import { Cell } from './cell.js';

const POLL_MS = 2000;

/** The reload function of each mounted `useFetch`. */
const reloads = new Set<{ current(): Promise<void> }>();
export const daemonState = new Cell<OutputOf<'web.state'> | undefined>(undefined);
export const pollFailure = new Cell<ApiError | undefined>(undefined);

/** Reloads the page's data if the daemon's has changed. It resolves only after that, so no button acts on stale data. */
export async function checkForChanges(hasChanged = false): Promise<void> {
  try {
    const state = await call('web.state', {});
    const before = daemonState.value;
    const isOutdated = hasChanged || pollFailure.value || (before && before.stamp !== state.stamp);
    if (before?.stamp !== state.stamp) daemonState.set(state);
    pollFailure.set(undefined);
    if (isOutdated) await Promise.all([...reloads].map((reload) => reload.current()));
  } catch (error) {
    if (key.value !== null) pollFailure.set(error as ApiError);
  }
}

/** Runs `work` again and again while the tab is visible, never two at once. */
export function usePolling(work: () => Promise<unknown> | undefined, everyMs = POLL_MS): void {
  const latest = useRef(work);
  latest.current = work;
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let isOver = false;
    const round = async () => {
      if (!document.hidden) await latest.current();
      if (!isOver) timer = setTimeout(round, everyMs);
    };
    round();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [everyMs]);
}

export interface Load<Data> {
  /** The latest answer. It stays while a newer request is under way, or has failed. */
  data?: Data | undefined;
  error?: ApiError | undefined;
  /** Whether `data` is for other inputs than the present ones. */
  isStale: boolean;
  reload(): Promise<void>;
}

/** Runs `fetch` when `inputs` change, and when anything changes in the daemon. */
export function useFetch<Data>(fetch: () => Promise<Data>, inputs: unknown): Load<Data> {
  const [result, setResult] = useState<{ data?: Data | undefined; error?: ApiError; asked?: string }>({});
  // Requests are numbered, so that a late answer never replaces a newer one.
  const requests = useRef({ started: 0, shown: 0 }).current;
  const asked = JSON.stringify(inputs);
  const reload = async () => {
    const number = ++requests.started;
    const outcome = await fetch().then(
      (data) => ({ data }),
      (error: ApiError) => ({ error }),
    );
    if (number < requests.shown) return;
    requests.shown = number;
    setResult(({ data }) => ({ data, ...outcome, asked }));
  };
  const latest = useRef(reload);
  latest.current = reload;
  useEffect(() => void reload(), [asked]);
  useEffect(() => {
    reloads.add(latest);
    return () => void reloads.delete(latest);
  }, []);
  return { ...result, isStale: result.asked !== asked, reload };
}

export const useLoad = <Name extends PageOperation>(name: Name, params: InputOf<Name>): Load<OutputOf<Name>> =>
  useFetch(() => call(name, params), [name, params]);

async function allProjects(cursor?: string): Promise<string[]> {
  const { items, next } = await call('projects.list', { limit: 1000, cursor });
  return [...items.map(({ id }) => id), ...(next ? await allProjects(next) : [])];
}

export const useProjects = (): Load<string[]> => useFetch(allProjects, null);

const TYPING_PAUSE_MS = 180;

/** The value, once it has stopped changing. */
export function useDebounced<Value>(value: Value): Value {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return debounced;
}
