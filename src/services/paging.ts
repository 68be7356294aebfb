/** Asks for the rows that follow the one with `lastPk`, or without it for the first rows. */
export interface RowRange {
  lastPk?: number | undefined;
  limit: number;
}

export interface RowPage<Item> {
  items: Item[];
  hasMore: boolean;
}

/** One page of a table, newest first. `rowsBefore` reads up to `limit` rows with a lower pk. */
export function newestRows<Row, Item>(
  { lastPk = Number.MAX_SAFE_INTEGER, limit }: RowRange,
  rowsBefore: (pk: number, limit: number) => Row[],
  toItem: (row: Row) => Item,
): RowPage<Item> {
  const rows = rowsBefore(lastPk, limit + 1);
  return { items: rows.slice(0, limit).map((row) => toItem(row)), hasMore: rows.length > limit };
}

/** Paging by offset is for a person, who turns pages both ways and wants to know how many there are. */
export interface SliceRange {
  limit: number;
  offset: number;
}

export interface Slice<Item> {
  items: Item[];
  offset: number;
  total: number;
}

/** An offset past the end, as after the last item of a page has gone, gives the last page. */
export const offsetWithin = ({ limit, offset }: SliceRange, total: number): number =>
  offset < total ? offset : Math.max(0, Math.ceil(total / limit) - 1) * limit;

export function sliceOf<From, To>(range: SliceRange, all: readonly From[], toItem: (item: From) => To): Slice<To> {
  const offset = offsetWithin(range, all.length);
  return { items: all.slice(offset, offset + range.limit).map((item) => toItem(item)), offset, total: all.length };
}
