import { exclusionTest } from '../../agents/exclusion.js';
import { HookEvents } from '../../agents/hook-events.js';
import type { ReadServices } from '../../api/read-services.js';
import type { SignIns } from '../../api/web-sign-in.js';
import type { Env } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';
import { ContextAssembler } from '../../context/assembler.js';
import type { ServedLog } from '../../context/served.js';
import type { UsageCounter } from '../../context/usage.js';
import type { Snapshots } from '../../notes/reader.js';
import type { ProjectDirectory } from '../../projects/directory.js';
import { lookUpProject } from '../../projects/lookup.js';
import { AgentReads } from '../../services/agent-reads.js';
import { RecallService } from '../../services/recall.js';
import type { Clock } from '../../util/time.js';
import type { WriterClient } from './writer-client.js';

interface ReadComponents {
  memory: Snapshots;
  projects: ProjectDirectory;
  served: ServedLog;
  usage: UsageCounter;
  writer: WriterClient;
  signIns: SignIns;
  settings: Settings;
  env: Env;
  clock: Clock;
}

export function createReadServices(components: ReadComponents): ReadServices {
  const { memory, projects, served, usage, writer, signIns, settings, env, clock } = components;
  const isExcluded = exclusionTest(settings['agents.exclude'], projects, env);
  const contexts = new ContextAssembler({ memory, served, usage, writer, budget: settings['context.budget'] });
  const hooks = new HookEvents({ contexts, projects, isExcluded, env, writer });
  const recall = new RecallService({ memory, projects, contexts, hooks, models: writer, usage, clock });
  return {
    recall,
    hooks,
    agentReads: new AgentReads({ memory, projects, isExcluded, contexts, recall }),
    signIns,
    lookUpProject: (name) => memory.snapshot(({ db, catalog }) => lookUpProject({ db, catalog, projects }, name)),
  };
}
