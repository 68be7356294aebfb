/** One line of the result: a figure beside its baseline. */
export interface Figure {
  work: string;
  measured: string;
  baseline: string;
  reach: string;
  /** Undefined for a figure that is given only for scale. */
  holds?: boolean;
}

export function quantile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
  if (value === undefined) throw new Error('Nothing was measured.');
  return value;
}

export const median = (values: number[]): number => quantile(values, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Runs the works in turn, so that a busy moment slows them all alike. Returns the times of each. */
export async function alternate<Name extends string>(
  rounds: number,
  works: Record<Name, (round: number) => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(works) as Name[];
  const times = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round < rounds; round++) for (const name of names) times[name].push(await works[name](round));
  return times;
}

export const count = (value: number): string => value.toLocaleString('en-US');
export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

export const MB = 1e6;
export const mb = (bytes: number): string => `${(bytes / MB).toFixed(bytes < 10 * MB ? 1 : 0)} MB`;

/** A time that may be at most `limit` times its baseline. */
export function ratio(work: string, time: number, against: string, baseline: number, limit?: number): Figure {
  return {
    work,
    measured: `${ms(time)}, ${(time / baseline).toFixed(2)} times`,
    baseline: `${against}: ${ms(baseline)}`,
    reach: limit ? `at most ${limit} times` : '',
    ...(limit && { holds: time <= baseline * limit }),
  };
}

export const tableRow = ({ work, measured, baseline, reach, holds }: Figure): string =>
  `| ${work} | ${measured} | ${baseline} | ${reach} | ${holds === undefined ? '' : holds ? 'holds' : 'missed'} |`;

/** A figure means nothing if the work behind it was not done. */
export function ensure(isTrue: boolean, expected: string): void {
  if (!isTrue) throw new Error(`The benchmark expected ${expected}.`);
}
