/** Milliseconds since the epoch. Passed in, so that tests and benchmarks can set the date. */
export type Clock = () => number;

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const iso = (ms: number): string => new Date(ms).toISOString();

export const latest = (times: string[]): string => times.toSorted().at(-1) ?? '';

/** Reads an ISO time, or epoch seconds or milliseconds. A time with no zone is UTC. */
export function readTime(value: unknown): string | undefined {
  let ms = Number.NaN;
  if (typeof value === 'number') ms = value < 1e11 ? value * 1000 : value;
  else if (typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value)) {
    ms = Date.parse(/[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$/.test(value) ? `${value}Z` : value);
  }
  const year = new Date(ms).getUTCFullYear();
  return year >= 1000 && year <= 9999 ? iso(ms) : undefined;
}

/** Lets waiting requests run between two slices of bulk work. */
export const yieldToEventLoop = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

export const LATE = Symbol('late');

/** Waits for work for at most this long. Work that is late goes on, and its result or error is dropped. */
export async function within<Result>(ms: number, work: Promise<Result>): Promise<Result | typeof LATE> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<typeof LATE>((resolve) => {
    timer = setTimeout(resolve, ms, LATE);
  });
  return Promise.race([work, deadline]).finally(() => clearTimeout(timer));
}
