import type { Database } from './database.js';

// The tables behind `sessions.fit`. `session` is always a session's pk.

export const fitStateJson = (db: Database, session: number): string | undefined =>
  db.value('SELECT state FROM fit_states WHERE session = ?', session);

export function saveFitStateJson(db: Database, session: number, json: string): void {
  db.run('INSERT OR REPLACE INTO fit_states VALUES (?, ?)', session, json);
}

export const compactionJson = (db: Database, session: number, id: string): string | undefined =>
  db.value('SELECT compaction FROM fit_compactions WHERE session = ? AND id = ?', session, id);

export function saveCompactionJson(db: Database, session: number, id: string, json: string): void {
  db.run('INSERT OR REPLACE INTO fit_compactions VALUES (?, ?, ?)', session, id, json);
}

/** Empties the text of every model-written summary that contains `text`. */
export function eraseSummariesContaining(db: Database, text: string): void {
  db.run(
    `UPDATE fit_compactions SET compaction = json_set(compaction, '$.text', '')
     WHERE compaction ->> 'layer' = 'summary' AND instr(compaction ->> 'text', ?)`,
    text,
  );
}

/** A session note as a model last wrote it. */
export interface StoredSessionNote {
  /** The pk of the last message that the model had read. */
  upTo: number;
  /** The id of that message's entry in the session's fit state. */
  entryId: number;
  text: string;
}

export const findSessionNote = (db: Database, session: number): StoredSessionNote | undefined =>
  db.get('SELECT upTo, line AS entryId, text FROM fit_notes WHERE session = ?', session);

export function saveSessionNote(db: Database, session: number, { upTo, entryId, text }: StoredSessionNote): void {
  db.run('INSERT OR REPLACE INTO fit_notes VALUES (?, ?, ?, ?)', session, upTo, entryId, text);
}
