export function sum<Item>(items: Iterable<Item>, measure: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += measure(item);
  return total;
}

/** The largest measure, or 0 if none is above that. */
export function most<Item>(items: Iterable<Item>, measure: (item: Item) => number): number {
  let largest = 0;
  for (const item of items) largest = Math.max(largest, measure(item));
  return largest;
}

/** The items with the highest measures, highest first. Among equals the earlier comes first. */
export function best<Item>(items: Item[], count: number, measure: (item: Item) => number): Item[] {
  const measures = items.map(measure);
  // Sorting plain numbers is many times faster than sorting the items.
  const floor = Float64Array.from(measures).sort().at(-count) ?? Number.NEGATIVE_INFINITY;
  const kept: { item: Item; value: number }[] = [];
  items.forEach((item, at) => {
    const value = measures[at] ?? 0;
    if (value >= floor) kept.push({ item, value });
  });
  return kept
    .sort((a, b) => b.value - a.value)
    .slice(0, count)
    .map(({ item }) => item);
}
