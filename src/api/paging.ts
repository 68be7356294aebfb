import { z } from 'zod';
import { compare } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';

const MAX_LIMIT = 1000;

export const pageFields = {
  limit: z
    .int()
    .min(1)
    .default(100)
    .transform((limit) => Math.min(limit, MAX_LIMIT))
    .describe(`Items in a page. A page holds at most ${MAX_LIMIT}.`),
  cursor: z.string().optional().describe('The `next` of the page before.'),
};

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable() });

// A cursor holds the key of the last item, so that pages neither skip nor repeat when the list changes between them.
function keyIn(cursor: string, form: RegExp): string {
  const key = form.exec(Buffer.from(cursor, 'base64url').toString())?.[1];
  if (key === undefined)
    throw new DreamdError('invalid_request', 'cursor: is not from this list.', 'Pass the `next` of the page before.');
  return key;
}

/** `rows` holds one more than `limit` if there is a next page. */
function cut<Row>(rows: Row[], limit: number, keyOf: (row: Row) => string | number): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return {
    items,
    next: last && rows.length > limit ? Buffer.from(`after ${keyOf(last)}`).toString('base64url') : null,
  };
}

interface PageInput {
  limit: number;
  cursor?: string | undefined;
}

/** Pages rows of SQLite. `load` gets the last pk of the page before, if any, and how many rows to fetch. */
export function pageOfRows<Row extends { pk: number }>(
  { limit, cursor }: PageInput,
  load: (lastPk: number | undefined, count: number) => Row[],
): Page<Row> {
  return cut(load(cursor ? Number(keyIn(cursor, /^after (\d{1,15})$/)) : undefined, limit + 1), limit, (row) => row.pk);
}

export function pageOfList<Item>(
  { limit, cursor }: PageInput,
  all: Item[],
  keyOf: (item: Item) => string,
  order: 1 | -1 = 1,
): Page<Item> {
  const last = cursor ? keyIn(cursor, /^after (.*)$/s) : undefined;
  const rest = all.filter((item) => last === undefined || compare(keyOf(item), last) * order > 0);
  return cut(
    rest.sort((a, b) => compare(keyOf(a), keyOf(b)) * order),
    limit,
    keyOf,
  );
}

export const mapPage = <From, To>({ items, next }: Page<From>, view: (item: From) => To): Page<To> => ({
  items: items.map(view),
  next,
});

export const NO_LAST_PK = Number.MAX_SAFE_INTEGER;

/** For a person, who turns pages both ways and wants to know how many there are. */
export const sliceFields = { limit: pageFields.limit, offset: z.int().min(0).default(0) };

export const sliceSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), offset: z.int(), total: z.int() });

/** An offset past the end, as after the last item of a page has gone, gives the last page. */
export const offsetWithin = ({ limit, offset }: { limit: number; offset: number }, total: number): number =>
  offset < total ? offset : Math.max(0, Math.ceil(total / limit) - 1) * limit;

export function sliceOf<From, To>(input: { limit: number; offset: number }, all: From[], view: (item: From) => To) {
  const offset = offsetWithin(input, all.length);
  return { items: all.slice(offset, offset + input.limit).map((item) => view(item)), offset, total: all.length };
}
