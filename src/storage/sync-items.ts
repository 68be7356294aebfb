import type { Database } from './database.js';

// The table sync_items: the version of each file as personal sync last recorded it, as JSON.

export interface SyncItemRow {
  key: string;
  item: string;
}

export const listSyncItems = (db: Database): SyncItemRow[] => db.all('SELECT * FROM sync_items');

export const saveSyncItem = (db: Database, { key, item }: SyncItemRow): void =>
  void db.run('INSERT OR REPLACE INTO sync_items VALUES (?, ?)', key, item);
