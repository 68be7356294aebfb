import type { z } from 'zod';
import type { ExclusionTest } from '../agents/exclusion.js';
import { type memoryCommand, runMemoryCommand } from '../agents/memory-tool.js';
import { forget, type Remembered, remember } from '../agents/write-tools.js';
import type { KnownSecrets } from '../ingest/known-secrets.js';
import type { Scope } from '../notes/layout.js';
import type { NoteType } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { REDACTION_NOTICE } from '../text/redact.js';
import { agentScope } from './agent-scope.js';
import { redactedBody } from './note-text.js';
import { findScope, registerScope, type ScopeInput } from './scopes.js';

export interface AgentWritesDependencies {
  store: MemoryStore;
  projects: Pick<Projects, 'find' | 'register'>;
  knownSecrets: KnownSecrets;
  isExcluded: ExclusionTest;
  /** Reads what agents have written to their transcripts so far. */
  catchUp(): Promise<void>;
}

interface Remembering extends ScopeInput {
  body: string;
  quote?: string | undefined;
  type?: NoteType | undefined;
}

/** The fields of the memory tool's commands that hold text to be stored. */
const WRITTEN_FIELDS = new Set(['file_text', 'new_str', 'insert_text']);

/** The tools with which an agent changes memory. */
export class AgentWrites {
  constructor(private readonly deps: AgentWritesDependencies) {}

  async remember(input: Remembering): Promise<Remembered> {
    const { store, knownSecrets, catchUp } = this.deps;
    // The message that holds the quote, or that names a password in the body, may not have been handed over yet.
    if (input.quote?.trim()) await catchUp();
    const { body, redacted } = redactedBody(knownSecrets, input.body);
    const quote = knownSecrets.redact(input.quote ?? '').trim() || undefined;
    const result = remember(store, this.scopeOf(input, registerScope), body, quote, input.type);
    return redacted && result.id ? { ...result, text: `${result.text} ${REDACTION_NOTICE}` } : result;
  }

  forget(input: ScopeInput & { id: string }): string {
    return forget(this.deps.store, this.scopeOf(input, findScope), input.id);
  }

  runMemoryTool(input: ScopeInput, command: z.output<typeof memoryCommand>): string {
    const { store, knownSecrets } = this.deps;
    const scope = this.scopeOf(input, command.command === 'view' ? findScope : registerScope);
    const [field, written] = Object.entries(command).find(([name]) => WRITTEN_FIELDS.has(name)) ?? [];
    if (!field || typeof written !== 'string') return runMemoryCommand(store, scope, command);
    const redacted = knownSecrets.redact(written);
    const text = runMemoryCommand(store, scope, { ...command, [field]: redacted });
    return redacted === written ? text : `${text}\n${REDACTION_NOTICE}`;
  }

  private scopeOf(input: ScopeInput, resolve: typeof findScope | typeof registerScope): Scope {
    const { isExcluded, projects } = this.deps;
    return agentScope(isExcluded, input, (named) => resolve(projects, named));
  }
}
