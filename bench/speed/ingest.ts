import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { partsOf } from '../../src/ingest/formats/content.js';
import { asObject } from '../../src/util/json.js';
import { alternate, ensure, type Figure, mb, median, ratio, timed } from './figures.js';
import type { Lab } from './lab.js';
import { asNew, CLAUDE_FILES, hasRealFiles } from './transcripts.js';

const ROUNDS = 21;

/** The text that dreamd keeps of a line. It is found beforehand, so that the baseline runs none of dreamd's code. */
function textOn(line: string): string {
  const { type, message } = asObject(line ? JSON.parse(line) : {});
  if (type !== 'user' && type !== 'assistant') return '';
  return partsOf(type, asObject(message).content)
    .map((part) => part.text)
    .join('\n\n');
}

/** Parses each line and puts its text into FTS5. A file is one transaction, as durable as dreamd's. */
function bareIngest(sqlite: Sqlite.Database): (file: Buffer, texts: string[]) => void {
  sqlite.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE VIRTUAL TABLE plain USING fts5 (text, tokenize = 'porter unicode61')`);
  const insert = sqlite.prepare('INSERT INTO plain VALUES (?)');
  return sqlite.transaction((file: Buffer, texts: string[]) => {
    for (const [at, line] of file.toString().split('\n').entries()) {
      if (line) JSON.parse(line);
      if (texts[at]) insert.run(texts[at]);
    }
  });
}

export async function ingestCost(lab: Lab): Promise<Figure[]> {
  const server = await lab.start(lab.emptyHome());
  const sqlite = new Sqlite(join(lab.folder, 'bare.db'));
  const bare = bareIngest(sqlite);
  const texts = CLAUDE_FILES.map((file) => file.split('\n').map(textOn));
  const filesOf = (round: number): Buffer[] =>
    CLAUDE_FILES.map((file, nth) => Buffer.from(asNew(file, `session-${round}-${nth}`, round)));
  const post = async (file: Buffer): Promise<void> => {
    const { added, total } = JSON.parse(await server.send('/v1/transcripts', file));
    ensure(added > 0 && added === total, 'each file to be stored anew');
  };
  const timeAll = (files: Buffer[], take: (file: Buffer, nth: number) => unknown): Promise<number> =>
    timed(async () => {
      for (const [nth, file] of files.entries()) await take(file, nth);
    });
  const times = await alternate(ROUNDS, {
    dreamd: (round) => timeAll(filesOf(round), post),
    bare: (round) => timeAll(filesOf(round), (file, nth) => bare(file, texts[nth] ?? [])),
  });
  sqlite.close();
  const size = mb(Buffer.concat(filesOf(0)).length);
  const work = `Ingest of ${CLAUDE_FILES.length} ${hasRealFiles ? 'real' : 'generated'} Claude Code files, ${size}`;
  return [
    ratio(work, median(times.dreamd), 'bare parse and FTS5 insert', median(times.bare), 3),
    ratio('The same, first after a start', times.dreamd[0] ?? Number.NaN, 'its first', times.bare[0] ?? Number.NaN),
  ];
}
