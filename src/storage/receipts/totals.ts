import type { Database } from '../database.js';

export type ReceiptTotals = Record<'kept' | 'suggested' | 'passedOver', number>;

/** Summed over all receipts of the session with this pk. */
export const receiptTotals = (db: Database, session: number): ReceiptTotals =>
  db.get(
    `SELECT total(json_array_length(receipt, '$.kept')) AS kept,
       total(json_array_length(receipt, '$.suggested')) AS suggested,
       total(json_array_length(receipt, '$.rejected')) AS passedOver
     FROM receipts WHERE session = ?`,
    session,
  ) as ReceiptTotals;
