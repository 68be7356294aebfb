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

/** The items with the highest measures, highest first. Among equals the earlier comes first. -Infinity rules one out. */
export function best<Item>(items: Iterable<Item>, count: number, measure: (item: Item) => number): Item[] {
  let kept: { item: Item; value: number }[] = [];
  let floor = Number.NEGATIVE_INFINITY;
  const keepBest = (): void => {
    kept = kept.sort((a, b) => b.value - a.value).slice(0, count);
    floor = kept.at(-1)?.value ?? floor;
  };
  for (const item of items) {
    const value = measure(item);
    if (value > floor && kept.push({ item, value }) >= 2 * count) keepBest();
  }
  keepBest();
  return kept.map(({ item }) => item);
}
