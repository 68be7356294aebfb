import { z } from 'zod';
import type { RowPage, RowRange } from '../services/paging.js';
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

function toPage<Item>({ items, hasMore }: RowPage<Item>, keyOf: (item: Item) => string | number): Page<Item> {
  const last = items.at(-1);
  return { items, next: last && hasMore ? Buffer.from(`after ${keyOf(last)}`).toString('base64url') : null };
}

interface PageInput {
  limit: number;
  cursor?: string | undefined;
}

/** Pages rows of SQLite, which `load` reads. */
export function pageOfRows<Row extends { pk: number }>(
  { limit, cursor }: PageInput,
  load: (range: RowRange) => RowPage<Row>,
): Page<Row> {
  const lastPk = cursor ? Number(keyIn(cursor, /^after (\d{1,15})$/)) : undefined;
  return toPage(load({ lastPk, limit }), (row) => row.pk);
}

/** Pages a list that is in memory, in the order of its keys. */
export function pageOfList<Item>(
  { limit, cursor }: PageInput,
  all: Item[],
  keyOf: (item: Item) => string,
  order: 'ascending' | 'descending' = 'ascending',
): Page<Item> {
  const compareKeys = order === 'ascending' ? compare : (a: string, b: string) => compare(b, a);
  const lastKey = cursor ? keyIn(cursor, /^after (.*)$/s) : undefined;
  const rest = all
    .filter((item) => lastKey === undefined || compareKeys(keyOf(item), lastKey) > 0)
    .sort((a, b) => compareKeys(keyOf(a), keyOf(b)));
  return toPage({ items: rest.slice(0, limit), hasMore: rest.length > limit }, keyOf);
}

export const mapPage = <From, To>({ items, next }: Page<From>, view: (item: From) => To): Page<To> => ({
  items: items.map(view),
  next,
});

/** For a person, who turns pages both ways and wants to know how many there are. */
export const sliceFields = { limit: pageFields.limit, offset: z.int().min(0).default(0) };

export const sliceSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), offset: z.int(), total: z.int() });
