import type { Database } from '../../../storage/database.js';
import { vectorsAfter, vectorsByPk } from '../../../storage/message-vectors.js';
import { sessionKeysIn } from '../../../storage/sessions/of-project.js';
import { unique } from '../../../util/collections.js';
import { best } from '../../../util/numbers.js';
import type { Nearest, NearestRequest } from '../protocol.js';
import { meanOf, normalized, similarityToPacked, unpack, valuesOf, withoutDirection } from '../vectors.js';

const BLOCK_ROWS = 4096;
/** For each message that is wanted, how many passages are compared exactly. */
const SHORTLIST_FACTOR = 8;
/** Eight dimensions of a unit vector add up to less than 3, so their sum fits in 16 bits. */
const TABLE_SCALE = 10_000;
const CENTROID_ROWS = { least: 200, most: 1000 };

class Block {
  length = 0;
  readonly pks = new Float64Array(BLOCK_ROWS);
  readonly sessions = new Uint32Array(BLOCK_ROWS);
  readonly times = new Float64Array(BLOCK_ROWS);
  readonly signs: Int32Array;

  constructor(readonly rowWords: number) {
    this.signs = new Int32Array(BLOCK_ROWS * rowWords);
  }
}

const wordsFor = (dimensions: number): number => Math.ceil(dimensions / 32);

/** Sets one bit for each positive dimension. */
function writeSigns(values: Int8Array, signs: Int32Array, offset: number): void {
  for (let at = 0; at < values.length; at += 32) {
    let word = 0;
    for (let bit = 0; bit < 32; bit++) word |= ((0 - (values[at + bit] ?? 0)) >>> 31) << bit;
    signs[offset + at / 32] = word;
  }
}

/**
 * For each byte of signs and each of its 256 values: the sum of the query's dimensions whose bit is set. In small whole
 * numbers, which add faster and stay in the processor's nearest cache.
 */
function tableFor(query: Float32Array): Int16Array {
  const table = new Int16Array(wordsFor(query.length) * 4 * 256);
  for (let at = 0; at < table.length; at++) {
    const value = at & 255;
    const bit = 31 - Math.clz32(value);
    if (value > 0)
      table[at] = (table[at - (1 << bit)] as number) + Math.round(TABLE_SCALE * (query[(at >> 8) * 8 + bit] ?? 0));
  }
  return table;
}

/** Estimates a row's similarity to the query from its signs alone. */
function estimate(table: Int16Array, { signs, rowWords }: Block, row: number): number {
  let total = 0;
  for (let at = row * rowWords, end = at + rowWords, base = 0; at < end; at++, base += 1024) {
    const word = signs[at] as number;
    total +=
      (table[base + (word & 255)] as number) +
      (table[base + 256 + ((word >>> 8) & 255)] as number) +
      (table[base + 512 + ((word >>> 16) & 255)] as number) +
      (table[base + 768 + (word >>> 24)] as number);
  }
  return total;
}

/**
 * Finds the nearest messages. Only the sign of each dimension is kept in memory, which gives a shortlist. Its vectors
 * are then read from the database, so one that has been deleted is never found.
 */
export class SignIndex {
  private readonly blocks: Block[] = [];
  private readonly centroids = new Map<
    NearestRequest['project'],
    { lastPk: number; centroid: Float32Array | undefined }
  >();
  private lastPk = 0;

  constructor(private readonly db: Database) {}

  private catchUp(): void {
    for (let rows = vectorsAfter(this.db, this.lastPk, BLOCK_ROWS); rows.length > 0; ) {
      for (const { pk, session, timestamp, vector } of rows) {
        const values = valuesOf(vector);
        let block = this.blocks.at(-1);
        if (!block || block.length === BLOCK_ROWS) {
          block = new Block(wordsFor(values.length));
          this.blocks.push(block);
        }
        const row = block.length++;
        block.pks[row] = pk;
        block.sessions[row] = session;
        block.times[row] = Date.parse(timestamp);
        writeSigns(values, block.signs, row * block.rowWords);
        this.lastPk = pk;
      }
      rows = vectorsAfter(this.db, this.lastPk, BLOCK_ROWS);
    }
  }

  /** Calls `visit` for each row that the request asks about. */
  private forEachRow({ project, since, until }: NearestRequest, visit: (block: Block, row: number) => void): void {
    const sessions = project === undefined ? undefined : new Set(sessionKeysIn(this.db, project));
    const from = since ? Date.parse(since) : -Infinity;
    const to = until ? Date.parse(until) : Infinity;
    // The rows of a session stand together, so one look-up serves many.
    let session = -1;
    let isAsked = true;
    for (const block of this.blocks)
      for (let row = 0; row < block.length; row++) {
        if (sessions && block.sessions[row] !== session) {
          session = block.sessions[row] as number;
          isAsked = sessions.has(session);
        }
        const time = block.times[row] as number;
        if (isAsked && time >= from && time <= to) visit(block, row);
      }
  }

  /** The mean direction of a sample of a project's vectors. Undefined while they are so few that each one would sway it. */
  private centroidOf(request: NearestRequest): Float32Array | undefined {
    const known = this.centroids.get(request.project);
    if (known?.lastPk === this.lastPk) return known.centroid;
    const pks: number[] = [];
    this.forEachRow({ ...request, since: undefined, until: undefined }, (block, row) =>
      pks.push(block.pks[row] as number),
    );
    const stride = Math.ceil(pks.length / CENTROID_ROWS.most);
    const sample = vectorsByPk(
      this.db,
      pks.filter((_, at) => at % stride === 0),
    );
    const centroid =
      sample.length < CENTROID_ROWS.least ? undefined : normalized(meanOf(sample.map(({ vector }) => unpack(vector))));
    this.centroids.set(request.project, { lastPk: this.lastPk, centroid });
    return centroid;
  }

  private shortlist(query: Float32Array, request: NearestRequest): number[] {
    const table = tableFor(query);
    const size = request.count * SHORTLIST_FACTOR;
    let kept: { pk: number; value: number }[] = [];
    let floor = -Infinity;
    this.forEachRow(request, (block, row) => {
      const value = estimate(table, block, row);
      if (value <= floor) return;
      kept.push({ pk: block.pks[row] as number, value });
      if (kept.length < 2 * size) return;
      kept = best(kept, size, ({ value }) => value);
      floor = kept.at(-1)?.value ?? floor;
    });
    return best(kept, size, ({ value }) => value).map(({ pk }) => pk);
  }

  /** The project's centroid is taken out of the query, as a common word counts for little in the lexical search. */
  nearest(asked: Float32Array, request: NearestRequest): Nearest {
    this.catchUp();
    const centroid = this.centroidOf(request);
    const query = centroid ? withoutDirection(asked, centroid) : asked;
    const passages = vectorsByPk(this.db, this.shortlist(query, request));
    const ranked = best(passages, passages.length, ({ vector }) => similarityToPacked(query, vector));
    return { query, messages: unique(ranked.map(({ message }) => message)).slice(0, request.count) };
  }
}
