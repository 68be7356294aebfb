import type { MessagePort } from 'node:worker_threads';
import { routeOf } from '../../api/invoke.js';
import { WRITER_OPERATIONS } from '../../api/operations/writer.js';
import { homeOf } from '../../config/home.js';
import { watchModelSettings } from '../../llm/settings-watch.js';
import { finishMerges } from '../../maintenance/merge-projects.js';
import { openDatabase } from '../../storage/database.js';
import { makeFolder } from '../../util/files.js';
import { openChannel } from '../channel.js';
import { createLog } from '../log.js';
import type { ServerFunctions, WriterLifecycle } from '../protocol.js';
import { Teardown } from '../teardown.js';
import { assemble, type Components, type Overrides } from './components.js';
import { publishChanges } from './publish.js';
import { writerRequests } from './requests.js';

/** The writer owns the one connection that writes, and every file under memory/. It starts and stops when it is told. */
export function runWriter(port: MessagePort, overrides: Overrides = {}): void {
  const teardown = new Teardown();
  let createComponents: () => Components;
  let components: Components;
  let publishState: () => void;

  const lifecycle: WriterLifecycle = {
    open(env, settings) {
      const home = homeOf(env);
      const db = openDatabase(home.database);
      teardown.add(() => db.close());
      makeFolder(home.memory);
      createComponents = () => assemble({ home, db, settings, env, log: createLog(home, settings), ...overrides });
    },

    async recover() {
      components = createComponents();
      const { store, usage, watcher, handEdits } = components;
      publishState = publishChanges(components, server);
      Object.assign(server.$functions, writerRequests(components, server, publishState));
      teardown.add(
        () => store.saveIndexChecksums(),
        () => usage.flush(),
        () => watcher.stop(),
      );
      handEdits.start();
      await watcher.start();
      await finishMerges(components);
      return WRITER_OPERATIONS.map(routeOf);
    },

    startWork() {
      const { home, log, model, embeddings, extraction, dreamer, schedule, transcriptWatcher, sync, maintenance } =
        components;
      for (const part of [embeddings, extraction, dreamer, schedule, transcriptWatcher, sync, maintenance])
        part.start();
      const reload = (): void => {
        model.reload();
        embeddings.reload();
        publishState();
      };
      teardown.add(watchModelSettings(home.config, { reload }, log));
      publishState();
    },

    async stopWork() {
      const { maintenance, sync, schedule, dreamer, transcriptWatcher, intake, fitter, chooser, extraction } =
        components;
      const parts = [maintenance, sync, schedule, dreamer, transcriptWatcher, intake, fitter, chooser, extraction];
      await Promise.all([...parts, components.embeddings].map((part) => part.stop()));
    },

    close: () => teardown.run(),
  };
  const server = openChannel<ServerFunctions, WriterLifecycle>(port, lifecycle);
}
