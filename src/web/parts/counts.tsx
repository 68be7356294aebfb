import { labelOf, number, size } from '../format.js';
import { Facts } from './basics.js';

/** The numbers above zero in a record, whatever their names. */
export const countsIn = (record: object | null | undefined): [string, string][] =>
  Object.entries(record ?? {}).flatMap(([name, value]): [string, string][] => {
    if (typeof value !== 'number' || value === 0) return [];
    return [
      name.endsWith('Bytes') ? [`${labelOf(name.slice(0, -5))} size`, size(value)] : [labelOf(name), number(value)],
    ];
  });

export function Counts({ of, otherwise }: { of: object | null | undefined; otherwise?: string }) {
  const facts = countsIn(of);
  if (facts.length > 0) return <Facts facts={facts} />;
  return otherwise ? <p class="muted">{otherwise}</p> : null;
}
