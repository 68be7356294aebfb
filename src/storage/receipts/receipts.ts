import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';

export interface ReceiptRow {
  pk: number;
  /** As JSON. */
  receipt: string;
}

/** A session's last receipts, oldest first. */
export const lastReceipts = (db: Database, session: Session, limit: number): ReceiptRow[] =>
  db
    .all<ReceiptRow>('SELECT pk, receipt FROM receipts WHERE session = ? ORDER BY pk DESC LIMIT ?', session.pk, limit)
    .reverse();

/** The receipts that keep the text of a rejected proposal. */
export const receiptsWithText = (db: Database): ReceiptRow[] =>
  db.all(`SELECT pk, receipt FROM receipts WHERE instr(receipt, '"text":')`);

export function updateReceipt(db: Database, { pk, receipt }: ReceiptRow): void {
  db.run('UPDATE receipts SET receipt = ? WHERE pk = ?', receipt, pk);
}

/** Writes over the row `pk`, or with null adds one. Returns the row's pk. */
export const saveReceipt = (db: Database, pk: number | null, session: Session, receipt: string): number =>
  db.insert('INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)', pk, session.pk, receipt);
