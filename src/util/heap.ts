import { LIMITS, tooLargeForHeap } from './limits.js';

// A session may hold more text than the heap, so rows of messages are read by their size as well as by their number.

/** What a row takes in memory beside its text. */
const ROW_BYTES = 200;

/** The first rows, as many as fit into memory together, and at least one. */
export function takeWithinHeap<Row>(rows: Iterable<Row>, sizeOf: (row: Row) => number): Row[] {
  const taken: Row[] = [];
  let size = 0;
  for (const row of rows) {
    taken.push(row);
    size += sizeOf(row) + ROW_BYTES;
    if (size > LIMITS.recordBytes / 2) break;
  }
  return taken;
}

export const takeMessages = <Row extends { text: string }>(rows: Iterable<Row>): Row[] =>
  takeWithinHeap(rows, ({ text }) => text.length);

/** For work that needs all the rows, and is refused if they do not fit. */
export function allMessages<Row extends { text: string }>(rows: Iterable<Row>, what: string): Row[] {
  const limit = 2 * LIMITS.recordBytes;
  let size = 0;
  return Array.from(rows, (row) => {
    size += row.text.length + ROW_BYTES;
    if (size > limit) throw tooLargeForHeap(what, limit);
    return row;
  });
}
