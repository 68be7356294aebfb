import type { Part, Role } from '../../storage/messages/types.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../../util/json.js';
import { LIMITS, tooManyMessages } from '../../util/limits.js';
import { readTime } from '../../util/time.js';
import { withoutHuman } from '../origin.js';
import { addAnswers } from './answers.js';
import {
  addParts,
  derivedId,
  parseIfJsonObject,
  partsOf,
  textOf,
  textOrEmpty,
  toolCall,
  toolResult,
} from './content.js';
import type { LineFormat, RecordReader, Sink } from './format.js';
import { addRewind } from './rewinds.js';

const ENVELOPES = new Set(['session_meta', 'response_item', 'event_msg', 'turn_context']);
const BOOKKEEPING = new Set(
  'compacted compaction reasoning ghost_snapshot state world_state token_usage_record'.split(' '),
);
/** Copied history is written in one go, as the fork starts. */
const COPY_WINDOW_MS = 1000;
const WHOLLY_TAGGED = /^\s*<(\w+[_ -][\w -]+)>[\s\S]*<\/\1>\s*$/;

type Channel = 'item' | 'event';

interface Entry {
  role: Role;
  parts: Part[];
  line: number;
  timestamp: string | undefined;
  copied: boolean;
}

const isLegacyHeader = (record: JsonObject): boolean =>
  typeof record.id === 'string' && 'timestamp' in record && 'instructions' in record;

/** What the person and the agent said, without white space, to compare an item with an event. */
const speechKeyOf = (parts: Part[]): string =>
  parts
    .flatMap((part) => (part.origin === 'human' || part.origin === 'assistant' ? part.text.replace(/\s+/g, '') : []))
    .join('');

/** The creation time inside a version 7 UUID, which is what Codex uses for threads and turns. */
function timeOfId(id: unknown): number | undefined {
  const match = /^([\da-f]{8})-([\da-f]{4})-7/.exec(asText(id) ?? '');
  return match ? Number.parseInt(`${match[1]}${match[2]}`, 16) : undefined;
}

/**
 * Codex writes each prompt and reply twice, as an item and as an event. Injected context has no event, so a user
 * item waits for the next record before it counts as typed.
 */
class CodexReader implements RecordReader {
  private hasHeader = false;
  private isSubagent = false;
  private fork: { createdAt: number | undefined; startedAt: number; turnIsOlder?: boolean } | undefined;
  /** Legacy items have no time of their own, only the header's. */
  private legacyTime: string | undefined;
  private hasPromptEvents = false;
  /** User items whose event has not come yet. */
  private waiting: Entry[] = [];
  /** The last prompt or reply, whose duplicate may still come on the other channel. */
  private lastEmitted: { channel: Channel; text: string } | undefined;
  /** What the agent asked the person, by the id of its call. */
  private readonly questions = new Map<unknown, unknown>();
  private readonly occurrences = new Map<string, number>();

  constructor(private readonly sink: Sink) {
    sink.facts.agent = 'codex';
  }

  read(record: JsonObject, line: number): void {
    const payload = isObject(record.payload) ? record.payload : record;
    const timestamp = readTime(record.timestamp);
    const entry = (role: Role, parts: Part[]): Entry => ({
      role,
      parts,
      line,
      timestamp,
      copied: this.isCopied(timestamp),
    });
    if (record.type === 'session_meta' || isLegacyHeader(record)) this.readHeader(payload, timestamp);
    else if (record.type === 'turn_context') this.sink.facts.cwd ??= asText(payload.cwd);
    else if (record.type === 'event_msg') this.readEvent(payload, entry);
    else if (/^message$|_call(?:_output)?$/.test(textOrEmpty(payload.type))) this.readItem(payload, entry);
    else if (![record.record_type, record.type, payload.type].some((type) => BOOKKEEPING.has(textOrEmpty(type))))
      this.sink.countUnknown(payload.type ?? record.type);
  }

  end(): void {
    // A live file can end between an item and its event, so here the markers alone decide.
    for (const entry of this.waiting.splice(0)) this.emit(entry);
  }

  private readHeader(meta: JsonObject, timestamp: string | undefined): void {
    if (this.hasHeader) return;
    this.hasHeader = true;
    this.isSubagent = 'subagent' in asObject(meta.source);
    if (meta.forked_from_id) this.fork = { createdAt: timeOfId(meta.id), startedAt: Date.parse(timestamp ?? '') };
    this.legacyTime = isLegacyHeader(meta) ? timestamp : undefined;
    const { facts } = this.sink;
    facts.session = asText(meta.id);
    facts.parent = asText(
      meta.parent_thread_id ?? asObject(asObject(asObject(meta.source).subagent).thread_spawn).parent_thread_id,
    );
    facts.cwd = asText(meta.cwd);
    facts.remote = asText(asObject(meta.git).repository_url);
    if (textOrEmpty(meta.originator).startsWith('codex_sdk')) facts.drivenBy = 'sdk';
    else if (meta.source === 'exec' || meta.originator === 'codex_exec') facts.drivenBy = 'script';
  }

  private isCopied(timestamp: string | undefined): boolean {
    if (!this.fork) return false;
    return this.fork.turnIsOlder ?? Date.parse(timestamp ?? '') - this.fork.startedAt < COPY_WINDOW_MS;
  }

  private readEvent(event: JsonObject, entry: (role: Role, parts: Part[]) => Entry): void {
    const item = event.type === 'item_completed' ? asObject(event.item) : {};
    if (event.type === 'task_started' && this.fork?.createdAt) {
      const turnAt = timeOfId(event.turn_id);
      if (turnAt) this.fork.turnIsOlder = turnAt < this.fork.createdAt;
    } else if (event.type === 'thread_rolled_back' && Number.isSafeInteger(event.num_turns)) {
      this.flushWaiting();
      const { line, timestamp } = entry('system', []);
      addRewind(
        this.sink,
        { id: `${timestamp ?? line}#rewind`, line, timestamp },
        { turns: Math.max(0, Number(event.num_turns)) },
      );
    } else if (event.type === 'agent_message' || item.type === 'AgentMessage') {
      this.flushWaiting();
      this.emitOnce('event', entry('assistant', partsOf('assistant', event.message ?? item.content)));
    } else if (event.type === 'user_message' || item.type === 'UserMessage') {
      const parts = partsOf('user', event.message ?? item.content);
      const prompt = entry('user', (event.kind ?? 'plain') === 'plain' ? parts : withoutHuman(parts));
      const last = this.waiting.at(-1);
      const match = last && speechKeyOf(last.parts).includes(speechKeyOf(parts)) ? this.waiting.pop() : undefined;
      this.hasPromptEvents = true;
      this.flushWaiting();
      if (!match) this.emitOnce('event', prompt);
      else
        this.emit(speechKeyOf(match.parts) === speechKeyOf(prompt.parts) ? match : { ...match, parts: prompt.parts });
    }
  }

  private readItem(item: JsonObject, entry: (role: Role, parts: Part[]) => Entry): void {
    const type = asText(item.type) ?? '';
    if (type === 'message' && item.role === 'user') {
      this.sink.facts.cwd ??= /<environment_context>[\s\S]{0,500}?(?:<cwd>|working directory: )([^<\n]+)/.exec(
        textOf(item.content),
      )?.[1];
      const kinds = asArray(asObject(item.internal_chat_message_metadata_passthrough).content_item_kinds);
      const parts = asArray(item.content).flatMap((block, at) => {
        const blockParts = partsOf('user', block);
        const isInjected = /^(?!user\.)\w+\./.test(textOrEmpty(kinds[at])) || WHOLLY_TAGGED.test(textOf(block));
        return isInjected ? withoutHuman(blockParts) : blockParts;
      });
      if (!this.isDuplicate('item', parts)) this.waiting.push(entry('user', parts));
      return;
    }
    this.flushWaiting();
    if (type.endsWith('_output')) this.readOutput(item, entry('tool', [toolResult(item.output, item.call_id)]));
    else if (type !== 'message') {
      const input = item.arguments ?? item.input ?? item.action;
      if (item.name === 'request_user_input')
        this.questions.set(item.call_id, asObject(parseIfJsonObject(input)).questions);
      this.emit(entry('assistant', [toolCall(item.name ?? type, input, item.call_id)]));
    } else if (item.role === 'assistant') this.emitOnce('item', entry('assistant', partsOf('assistant', item.content)));
    else this.emit(entry('system', partsOf('system', item.content)));
  }

  private readOutput(item: JsonObject, output: Entry): void {
    const id = this.emit(output);
    const questions = this.questions.get(item.call_id);
    if (!questions || this.isSubagent) return;
    const answers = asObject(asObject(parseIfJsonObject(textOf(item.output))).answers);
    const { line, timestamp, copied } = output;
    addAnswers(this.sink, { id, line, timestamp, copied }, questions, (question) =>
      asArray(asObject(answers[textOrEmpty(question.id)]).answers),
    );
  }

  private flushWaiting(): void {
    for (const entry of this.waiting.splice(0)) {
      this.emit(this.hasPromptEvents ? { ...entry, parts: withoutHuman(entry.parts) } : entry);
    }
  }

  private isDuplicate(channel: Channel, parts: Part[]): boolean {
    if (!this.lastEmitted || this.lastEmitted.channel === channel || this.lastEmitted.text !== speechKeyOf(parts))
      return false;
    this.lastEmitted = undefined;
    return true;
  }

  private emitOnce(channel: Channel, entry: Entry): void {
    if (this.isDuplicate(channel, entry.parts)) return;
    this.lastEmitted = { channel, text: speechKeyOf(entry.parts) };
    this.emit(entry);
  }

  /** Returns the id that it gave the message. */
  private emit({ parts, timestamp, ...entry }: Entry): string {
    // Not by line number, so that a blank or broken line does not change the ids after it.
    const base = derivedId(timestamp ? Date.parse(timestamp).toString(36) : 'item', entry.role, parts);
    const seen = this.occurrences.get(base) ?? 0;
    this.occurrences.set(base, seen + 1);
    if (this.occurrences.size > LIMITS.jsonValues) throw tooManyMessages();
    const record = { ...entry, id: seen ? `${base}-${seen}` : base, timestamp: timestamp ?? this.legacyTime };
    addParts(this.sink, record, this.isSubagent ? withoutHuman(parts) : parts);
    return record.id;
  }
}

export const codex: LineFormat = {
  name: 'codex',
  recognises: (record) =>
    (ENVELOPES.has(textOrEmpty(record.type)) && isObject(record.payload)) ||
    isLegacyHeader(record) ||
    'record_type' in record,
  open: (sink) => new CodexReader(sink),
};
