import { z } from 'zod';
import { Conversation } from '../../llm/conversation.js';
import { ModelFailure } from '../../llm/failure.js';
import { loadPrompt } from '../../llm/load-prompt.js';
import type { Model } from '../../llm/model.js';
import { noteLine, renderNotesForModel } from '../../notes/note-prompt.js';
import type { MemoryStore } from '../../notes/store.js';
import { refusedSuggestions } from '../../storage/journal/learning.js';
import { hasTypedMessage, lastSpokenMessages } from '../../storage/messages/messages.js';
import { exclusionReason, type Message } from '../../storage/messages/types.js';
import { byteLength, clip, truncateMiddle } from '../../text/strings.js';
import { unique } from '../../util/collections.js';
import {
  type Digest,
  DigestEntries,
  escapeTags,
  mayTeach,
  messageEntry,
  messagesIn,
  nextDigest,
  typedText,
} from '../digest.js';
import { tasksOf } from '../tasks.js';
import { proposalSchema, taskSchema, toProposal } from './answer.js';
import type { Extraction, ExtractionInput, Extractor, Proposed, SentBack } from './extractor.js';

export interface ModelExtractorDependencies {
  store: MemoryStore;
  model: Model;
  /** The start of the files in which a project instructs its agents, or nothing. */
  instructionsOf(project: string | null, maxBytes: number, signal: AbortSignal): Promise<string>;
}

export const DIGEST_BYTES = { least: 2000, most: 80_000 };
/** A short session touches on few notes, so the notes that are shown get half the digest's size, within these bounds. */
const NOTES_BYTES = { least: 4000, most: 9000 };
const INSTRUCTIONS_BYTES = 3000;
const NOTE_CHARS = 170;
const EARLIER = { messages: 3, chars: 600 };
const REFUSED_SHOWN = 10;
const CITED_CHARS = 1500;
const MAX_TOKENS = 8192;

const answer = z.object({ operations: z.array(proposalSchema), tasks: z.array(taskSchema).default([]) });

const extractionPrompt = (): string => `${loadPrompt('extract', 'learn')}\n\n${loadPrompt('operations', 'learn')}`;

/** A part of a prompt, or nothing if it has no text. */
export const promptSection = (tag: string, text: string): string[] => (text ? [`<${tag}>\n${text}\n</${tag}>`] : []);

const proposedIn = ({ operations, tasks }: z.output<typeof answer>): Proposed => ({
  proposals: operations.map(toProposal),
  tasks,
});

/** Extraction by a model: one call for each digest. */
export class ModelExtractor implements Extractor {
  readonly name = 'model';
  /** Lowered once the model's window turns out to be smaller than the settings say. */
  private maxDigestBytes = DIGEST_BYTES.most;
  /** Lowered after an answer that was too long or too slow, and raised again as calls succeed. */
  private nextDigestBytes = DIGEST_BYTES.most;

  constructor(private readonly dependencies: ModelExtractorDependencies) {
    dependencies.model.on('changed', () => {
      this.maxDigestBytes = DIGEST_BYTES.most;
    });
  }

  /** The room for the digest. The notes and the instruction files get a third as much, beside it. */
  private get digestRoom(): number {
    const free = (this.dependencies.model.promptBytes - byteLength(extractionPrompt())) * 0.6;
    return Math.floor(Math.max(DIGEST_BYTES.least, Math.min(this.maxDigestBytes, free)));
  }

  async extract(input: ExtractionInput): Promise<Extraction> {
    for (;;) {
      const size = Math.min(this.nextDigestBytes, this.digestRoom);
      const digest = nextDigest(input.unread(), input.offset, size);
      const isWorthACall =
        digest.text && (digest.messages.some(mayTeach) || hasTypedMessage(this.dependencies.store.db, input.session));
      if (!isWorthACall) return { ...digest, earlier: [], proposals: [], tasks: [], passedOver: [] };
      try {
        const extraction = await this.ask(input, digest);
        this.nextDigestBytes = Math.min(DIGEST_BYTES.most, this.nextDigestBytes * 2);
        return extraction;
      } catch (error) {
        const kind = error instanceof ModelFailure ? error.kind : undefined;
        const smaller = Math.floor(Math.max(DIGEST_BYTES.least, Math.min(size, byteLength(digest.text)) / 4));
        const mayHelp = byteLength(digest.text) > DIGEST_BYTES.least && smaller < size;
        if (!mayHelp || (kind !== 'tooLong' && kind !== 'maxTokens' && kind !== 'timeout')) throw error;
        this.nextDigestBytes = smaller;
        if (kind === 'tooLong') this.maxDigestBytes = smaller;
        // After a timeout the job backs off, and its next attempt uses the smaller size.
        if (kind === 'timeout') throw error;
      }
    }
  }

  /** What the project already knows. It stays the same from call to call until something is learned. */
  private async background({ session, notes, signal }: ExtractionInput, digest: Digest): Promise<string> {
    const { store, instructionsOf } = this.dependencies;
    const notesBytes = Math.min(NOTES_BYTES.most, Math.max(NOTES_BYTES.least, byteLength(digest.text) / 2));
    const refused = refusedSuggestions(store.db, session.project).slice(0, REFUSED_SHOWN);
    return [
      session.project === null ? 'This session belongs to no project.' : `Project: ${session.project}`,
      ...promptSection(
        'instruction-files',
        await instructionsOf(session.project, Math.min(INSTRUCTIONS_BYTES, this.digestRoom / 10), signal),
      ),
      renderNotesForModel(notes, digest.text, Math.min(notesBytes, this.digestRoom / 4), (note) =>
        noteLine(note, clip(note.body, NOTE_CHARS)),
      ),
      ...promptSection('turned-down', refused.map((body) => `- ${clip(body, 120)}`).join('\n')),
    ].join('\n\n');
  }

  private async ask(input: ExtractionInput, digest: Digest): Promise<Extraction> {
    const { store, model } = this.dependencies;
    const { session, job, signal } = input;
    const earlier = lastSpokenMessages(store.db, session, EARLIER.messages);
    const entries = new DigestEntries();
    const lastTask = session.watermark > 0 ? tasksOf(store, session).at(-1) : undefined;
    const question = [
      ...promptSection('last-task', lastTask ?? ''),
      ...promptSection(
        'read-before',
        earlier
          .map((message) => entries.of({ ...message, text: truncateMiddle(message.text, EARLIER.chars) }))
          .join('\n'),
      ),
      ...promptSection('session', digest.text),
    ];
    const call = { job, purpose: 'extract', signal } as const;
    const opening = { system: extractionPrompt(), context: await this.background(input, digest) };
    const proposed = proposedIn(
      await new Conversation(model, call, opening).askFor(answer, question.join('\n\n'), MAX_TOKENS),
    );

    const cited = new Set(proposed.proposals.flatMap(({ evidence }) => evidence.map(({ message }) => message)));
    const passedOver = digest.messages
      .filter((message) => message.origin === 'human' && !exclusionReason(message) && !cited.has(message.pk))
      .map(({ id }) => ({ message: id, reason: 'the model found nothing lasting in it' }));
    // A new conversation, since the first would send the whole digest again.
    const revise = async (rejected: SentBack[]): Promise<Proposed> => {
      const conversation = new Conversation(model, call, { system: opening.system });
      return proposedIn(
        await conversation.askFor(
          answer,
          secondTry(rejected, [...earlier, ...messagesIn(digest)], this.digestRoom),
          MAX_TOKENS,
        ),
      );
    };
    return { ...digest, ...proposed, earlier, passedOver, revise };
  }
}

/** The rejected items with their reasons, and the messages that they cite with those on either side. */
function secondTry(rejected: SentBack[], messages: Message[], maxBytes: number): string {
  const spoken = messages.filter(({ origin }) => origin === 'human' || origin === 'assistant');
  const cited = unique(rejected.flatMap(({ item }) => item.evidence.map(({ message }) => message))).flatMap((pk) => [
    spoken.findLast((message) => message.pk < pk),
    messages.find((message) => message.pk === pk),
    spoken.find((message) => message.pk > pk),
  ]);
  const shown = messages.filter((message) => cited.includes(message) && message.origin !== 'harness');
  const chars = Math.min(CITED_CHARS, Math.floor(maxBytes / 3 / (shown.length || 1)));
  const withoutEmpty = (_: string, value: unknown): unknown =>
    value === null || value === 'unsaid' || (Array.isArray(value) && value.length === 0) ? undefined : value;
  return [
    loadPrompt('second-try', 'learn'),
    ...promptSection(
      'rejected',
      rejected.map(({ item, reason }) => `${JSON.stringify(item, withoutEmpty)}\nReason: ${reason}.`).join('\n'),
    ),
    ...promptSection('session', shown.map((message) => messageEntry(message, shownText(message, chars))).join('\n')),
  ].join('\n\n');
}

const shownText = ({ origin, text }: Message, chars: number): string =>
  truncateMiddle(origin === 'human' ? typedText(text) : escapeTags(text), chars);
