import type { Logger } from 'pino';
import type { Database } from '../../storage/database.js';
import { type Served, saveServed } from '../../storage/served.js';
import { explain } from '../../util/errors.js';
import { type Clock, yieldToEventLoop } from '../../util/time.js';
import type { WriterRequests } from '../protocol.js';

/** Stores the records that arrive together in one transaction, since many may have piled up behind bulk work. */
export function batchedServedSaver(db: Database, clock: Clock, log: Logger): WriterRequests['saveServed'] {
  let batch: { records: Map<string, Served>; isSaved: Promise<boolean> } | undefined;

  async function saveSoon(records: Map<string, Served>): Promise<boolean> {
    await yieldToEventLoop();
    batch = undefined;
    try {
      saveServed(db, records, clock());
      return true;
    } catch (error) {
      // The status already warns of a full disk.
      if (explain(error).code !== 'storage_failed') log.error({ err: error }, 'cannot record what a session was given');
      return false;
    }
  }

  return (window, served) => {
    const records = batch?.records ?? new Map<string, Served>();
    records.set(window, served);
    batch ??= { records, isSaved: saveSoon(records) };
    return batch.isSaved;
  };
}
