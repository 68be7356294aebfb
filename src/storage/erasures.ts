import type { Database } from './database.js';

const KEY = 'erasures';

/** How many erasures there have been. Work that read memory before the last one may hold erased text. */
export const erasureCount = (db: Database): number => Number(db.state(KEY) ?? 0);

/** Call it in the transaction that erases. */
export const countErasure = (db: Database): void => db.setState(KEY, String(erasureCount(db) + 1));
