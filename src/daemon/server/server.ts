import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { hostInUrl } from '../../api/auth.js';
import { createServer } from '../../api/http.js';
import { type Api, invoke } from '../../api/invoke.js';
import { READ_OPERATIONS } from '../../api/operations/reads/index.js';
import { SignIns } from '../../api/web-sign-in.js';
import type { Env, Home } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';
import { ServedLog } from '../../context/served.js';
import { UNCOUNTED } from '../../context/usage.js';
import { MemoryReplica } from '../../notes/replica.js';
import { summaryVersions } from '../../notes/summary-file.js';
import { ProjectDirectory, withPlace } from '../../projects/directory.js';
import { openForReading } from '../../storage/database.js';
import { DreamdError, isDamage, messageOf, systemCode } from '../../util/errors.js';
import type { Clock } from '../../util/time.js';
import type { Channel } from '../channel.js';
import type { ServerFunctions, WriterFunctions } from '../protocol.js';
import type { Teardown } from '../teardown.js';
import { Outbox } from './outbox.js';
import { createReadServices } from './services.js';
import { WriterClient } from './writer-client.js';

export interface ServerOptions {
  home: Home;
  settings: Settings;
  env: Env;
  clock: Clock;
  log: Logger;
  token: string;
  /** To a writer that has opened the database. */
  channel: Channel<WriterFunctions, object>;
  teardown: Teardown;
}

/** How long requests under way get to finish when the daemon stops. */
const STOP_GRACE_MS = 5000;

const READ_OPERATION_BY_NAME = new Map(READ_OPERATIONS.map((operation) => [operation.name, operation]));

async function listen(app: FastifyInstance, { host, port }: Settings): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    const cause =
      systemCode(error) === 'EADDRINUSE'
        ? "it is in use by another program, or by another home's dreamd"
        : messageOf(error);
    throw new DreamdError(
      'cannot_start',
      `Cannot listen on ${host}, port ${port}: ${cause}.`,
      'Set `port` in config.yaml, or DREAMD_PORT. 0 picks a free one.',
    );
  }
  const reachable = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host;
  return `http://${hostInUrl(reachable)}:${(app.server.address() as AddressInfo).port}`;
}

async function close(app: FastifyInstance): Promise<void> {
  const deadline = setTimeout(() => app.server.closeAllConnections(), STOP_GRACE_MS);
  const idle = setInterval(() => app.server.closeIdleConnections(), 20);
  await app.close();
  clearTimeout(deadline);
  clearInterval(idle);
}

/** Loads the serving thread's view of memory, and has the writer's messages keep it up to date. */
function replicate({ home, channel, teardown }: ServerOptions) {
  const db = openForReading(home.database);
  teardown.add(() => db.close());
  const memory = new MemoryReplica(db, home.memory);
  const projects: ProjectDirectory = new ProjectDirectory(home.memory, (id, location) => {
    // The next read must find it there too, however long the writer takes to store that.
    projects.set(withPlace(projects.get(id), location));
    void channel.addProjectPlace.asEvent(id, location);
  });
  const served: ServedLog = new ServedLog(db, (window, record) => outbox.next.served.set(window, record));
  const outbox = new Outbox(channel.recordReads, (records) => served.markStored(records));
  teardown.add(() => outbox.flush());
  const writer = new WriterClient(channel, outbox, db, home.spool);
  Object.assign(channel.$functions, {
    setHidden: (path, isHidden) => memory.setHidden(path, isHidden),
    markSummaryChanged: (project) => summaryVersions(memory).markChanged(project),
    markAllSummariesChanged: () => summaryVersions(memory).markAllChanged(),
    setProject: (project) => projects.set(project),
    setMovedFolder: (from, to) => projects.moved.set(from, to),
    setState: (state) => writer.setState(state),
    nextChunk: (upload) => writer.nextChunk(upload),
  } satisfies ServerFunctions);
  return { memory, projects, writer, served };
}

/** Answers context and search on this thread, and passes every other operation to the writer. Returns its URL. */
export async function startServer(options: ServerOptions): Promise<string> {
  const { settings, env, clock, log, token, channel, teardown } = options;
  // The two threads load their catalogs side by side.
  const [writerRoutes, replica] = await Promise.all([channel.recover(), (async () => replicate(options))()]);
  const { writer } = replica;
  const signIns = new SignIns(clock);
  const components = { ...replica, signIns, settings, env, clock };
  const services = createReadServices({ ...components, usage: writer });
  const browsing = createReadServices({ ...components, usage: UNCOUNTED });

  const api: Api = {
    routes: [...READ_OPERATIONS, ...writerRoutes],
    async call(call, upload) {
      const read = READ_OPERATION_BY_NAME.get(call.name);
      if (!read) return writer.invoke(call, upload);
      return invoke(read, call.isBrowsing ? browsing : services, call).catch((error: unknown) => {
        if (isDamage(error)) void channel.reportDamage.asEvent(messageOf(error));
        throw error;
      });
    },
  };
  const app = createServer({ api, signIns, readMetrics: channel.readMetrics, host: settings.host, token, log });
  teardown.add(() => Promise.all([channel.stopWork(), close(app)]));
  const url = await listen(app, settings);
  await channel.startWork();
  return url;
}
