import { type Call, invoke } from '../../api/invoke.js';
import { WRITER_OPERATIONS } from '../../api/operations/writer.js';
import { UNCOUNTED } from '../../context/usage.js';
import type { Bytes } from '../../ingest/compression.js';
import { readMetrics } from '../../services/metrics.js';
import type { Channel } from '../channel.js';
import type { ServerFunctions, WriterRequests } from '../protocol.js';
import type { Components } from './components.js';
import { recordReads } from './read-effects.js';
import { createWriterServices } from './services.js';

type Server = Channel<ServerFunctions, object>;

const OPERATION_BY_NAME = new Map(WRITER_OPERATIONS.map((operation) => [operation.name, operation]));

const CHUNKS_AHEAD = 8;

/** A request's body. The next chunks cross while this one is read, and the rest stays in its socket. */
async function* uploadFrom(server: Server, upload: number): Bytes {
  const ask = (): Promise<Uint8Array | undefined> => {
    const chunk = server.nextChunk(upload);
    // Its failure is thrown below, if the reading gets that far.
    chunk.catch(() => undefined);
    return chunk;
  };
  const asked = Array.from({ length: CHUNKS_AHEAD }, ask);
  for (let chunk = await asked.shift(); chunk; chunk = await asked.shift()) {
    asked.push(ask());
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  }
}

/** What the writer does for the serving thread. */
export function writerRequests(components: Components, server: Server, publishState: () => void): WriterRequests {
  const { home, db, clock, log, store, projects, usage, bulkWork, intake, transcriptWatcher } = components;
  const { extraction, fitter, chooser, embeddings, dreamer, spend } = components;
  const services = createWriterServices(components);
  const browsing = { ...services, usage: UNCOUNTED };

  function run(call: Call, upload: Bytes | undefined): Promise<unknown> {
    const operation = OPERATION_BY_NAME.get(call.name);
    if (!operation) throw new Error(`The writer has no operation "${call.name}".`);
    const work = (): Promise<unknown> => invoke(operation, call.isBrowsing ? browsing : services, call, upload);
    return operation.isBulk ? bulkWork.run(work) : work();
  }

  return {
    invoke: (call, upload) =>
      run(call, upload === undefined ? undefined : uploadFrom(server, upload)).finally(publishState),
    readMetrics: () => readMetrics({ db, home, catalog: store.catalog, dreamer, spend }),

    drainSpool: () => intake.drainSpool(),
    async learnLatest(project) {
      await transcriptWatcher.catchUp();
      await extraction.extractBeforeSessionStart((session) => session.project === project);
    },
    flushSummaries() {
      fitter.flushSummaries();
      publishState();
    },
    chooseNotes: (goal, scopes) => chooser.choose(goal, store.catalog.notes(scopes)),
    nearest: (request) => embeddings.nearest(request),
    score: (q, passages) => embeddings.score(q, passages),

    recordReads: (effects) => recordReads({ db, usage, transcriptWatcher, clock, log }, effects),
    addProjectPlace: (id, location) => projects.addPlace(id, location),
    reportDamage(message) {
      db.damage = message;
    },
  };
}
