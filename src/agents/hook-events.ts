import type { Env } from '../config/home.js';
import type { AgentWindow, ContextAssembler } from '../context/assembler.js';
import type { Context } from '../context/context.js';
import { splitUserText } from '../ingest/origin.js';
import type { Scope } from '../notes/layout.js';
import type { ProjectDirectory } from '../projects/directory.js';
import { adapterFor } from './adapters/index.js';
import type { ExclusionTest } from './exclusion.js';
import { heldByInstructions } from './instructions.js';
import { stepOf, type ToolCall } from './tool-steps.js';

export interface HookEvent {
  agent: string;
  event: string;
  cwd: string;
  session?: string | undefined;
  subagent?: string | undefined;
  subagentId?: string | undefined;
  prompt?: string | undefined;
  source?: string | undefined;
  tool?: ToolCall | undefined;
}

export interface HookDependencies {
  contexts: ContextAssembler;
  projects: Pick<ProjectDirectory, 'find'>;
  isExcluded: ExclusionTest;
  env: Env;
  writer: {
    /** Takes in the transcripts that hooks have handed over. It goes on in the background if it takes long. */
    drainSpool(): Promise<void>;
    /** An agent makes its transcript folder on its first run. */
    rewatchTranscripts(): void;
  };
}

/** By the event's name in small letters, since agents differ in its case. */
const EVENT_KINDS = new Map<string, 'start' | 'prompt' | 'tool' | 'compaction'>([
  ['sessionstart', 'start'],
  ['subagentstart', 'start'],
  ['userpromptsubmit', 'prompt'],
  ['beforeagent', 'prompt'],
  ['posttooluse', 'tool'],
  ['posttoolusefailure', 'tool'],
  ['aftertool', 'tool'],
  ['precompact', 'compaction'],
]);

const NO_CONTEXT: Context = {
  text: '',
  tokens: 0,
  included: [],
  notes: [],
  omittedCount: 0,
  omitted: [],
  matched: [],
  handOffs: [],
};

/** Turns each agent's hook events into requests for context. */
export class HookEvents {
  constructor(private readonly deps: HookDependencies) {}

  /** Returns the text to inject, which is empty for most events. */
  async handle(event: HookEvent): Promise<string> {
    const { isExcluded, writer } = this.deps;
    const name = event.event.toLowerCase();
    if (name === 'sessionstart') writer.rewatchTranscripts();
    const kind = isExcluded({ cwd: event.cwd }) ? undefined : EVENT_KINDS.get(name);
    if (kind === 'start') return this.onStart(event);
    if (kind === 'prompt') return this.onPrompt(event);
    if (kind === 'tool') return this.onTool(event);
    if (kind === 'compaction') this.onCompaction(event);
    await writer.drainSpool();
    return '';
  }

  /** Exactly what this agent's hook would give a new session. */
  async preview(agent: string, cwd: string | undefined, scope: Scope): Promise<Context> {
    const { contexts, isExcluded, env } = this.deps;
    if (isExcluded({ cwd, project: scope.project ?? undefined })) return NO_CONTEXT;
    const adapter = adapterFor(agent);
    return contexts.preview({
      scope,
      maxBytes: adapter.context.maxBytes,
      readInstructions: () => (cwd ? heldByInstructions(adapter, cwd, env) : undefined),
    });
  }

  private windowOf(event: HookEvent): AgentWindow {
    const { agent, cwd, subagent, subagentId, session = `${agent} in ${cwd}` } = event;
    const adapter = adapterFor(agent);
    const isSubagent = subagent !== undefined || event.event === 'SubagentStart';
    return {
      key: isSubagent ? `${session} ${subagentId ?? subagent}` : session,
      session,
      scope: { project: this.deps.projects.find({ cwd }), subagent: subagent ?? null },
      maxBytes: adapter.context.maxBytes,
      survivesResume: adapter.context.survivesResume,
      readInstructions: () => heldByInstructions(adapter, cwd, this.deps.env),
    };
  }

  private async onStart(event: HookEvent): Promise<string> {
    const { contexts } = this.deps;
    const window = this.windowOf(event);
    if (event.source !== 'resume') contexts.markEmptied(window);
    if (adapterFor(event.agent).context.servedAt === 'start' || event.subagent) return contexts.open(window);
    contexts.markUnopened(window);
    return '';
  }

  private async onPrompt(event: HookEvent): Promise<string> {
    const { contexts } = this.deps;
    const window = this.windowOf(event);
    if (event.subagent) {
      // No person typed a sub-agent's prompt. It stands in for the start, where the agent has no event for that.
      const hasStartEvent = adapterFor(event.agent).events.includes('SubagentStart');
      return hasStartEvent || contexts.hasOpened(window) ? '' : contexts.open(window);
    }
    const typed = splitUserText(event.prompt ?? '').filter(({ origin }) => origin === 'human');
    return contexts.onPrompt(window, typed.map(({ text }) => text).join('\n'));
  }

  private onTool(event: HookEvent): string {
    if (!event.tool) return '';
    const step = stepOf(adapterFor(event.agent), event.tool, event.cwd, event.event.endsWith('Failure'));
    return this.deps.contexts.onStep(this.windowOf(event), step);
  }

  private onCompaction(event: HookEvent): void {
    const { contexts } = this.deps;
    const { compaction } = adapterFor(event.agent).context;
    const window = this.windowOf(event);
    if (compaction !== 'reopened') contexts.markEmptied(window);
    if (compaction === 'dropped') contexts.markUnopened(window);
  }
}
