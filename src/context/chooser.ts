import type { Logger } from 'pino';
import { z } from 'zod';
import { Conversation } from '../llm/conversation.js';
import { ModelFailure } from '../llm/failure.js';
import { loadPrompt } from '../llm/load-prompt.js';
import type { Model } from '../llm/model.js';
import { descriptionOf, type Note } from '../notes/note.js';
import { noteLine, renderNotesForModel } from '../notes/note-prompt.js';
import { redact } from '../text/redact.js';
import { clip } from '../text/strings.js';
import { unique } from '../util/collections.js';
import { digest } from '../util/ids.js';

const MAX_CHOSEN = 5;
const LIST_BYTES = 24_000;
const GOAL_CHARS = 4000;
const MAX_TOKENS = 2048;
const REMEMBERED_ANSWERS = 100;

const answer = z.object({ notes: z.array(z.string()).describe('Their ids.') });

/** Asks a model which notes bear on a goal. */
export class Chooser {
  /** So that one question is paid for once, and always gives the same context. */
  private readonly answers = new Map<string, Promise<string[] | undefined>>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly model: Model,
    private readonly log: Logger,
  ) {}

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.answers.values());
  }

  /** How long a caller waits for a choice, or null while choosing is off. */
  get deadlineMs(): number | null {
    const { isOn, settings } = this.model;
    return isOn && settings['model.choose'] ? settings['model.chooseDeadline'] : null;
  }

  /** The ids of the chosen notes. Undefined if choosing is off or has failed. It may take longer than `deadlineMs`. */
  async choose(goal: string, notes: Note[]): Promise<string[] | undefined> {
    if (this.deadlineMs === null || notes.length === 0) return undefined;
    const list = renderNotesForModel(notes, goal, LIST_BYTES, (note) => noteLine(note, descriptionOf(note)));
    const key = digest(`${list}\n${goal}`);
    // A late call runs to its end: its usage is then known, and its answer serves the next request.
    const asked = this.answers.get(key) ?? this.ask(key, list, goal);
    this.answers.set(key, asked);
    if (this.answers.size > REMEMBERED_ANSWERS) this.answers.delete(this.answers.keys().next().value ?? '');
    return (await asked)?.filter((id) => notes.some((note) => note.id === id)).slice(0, MAX_CHOSEN);
  }

  private async ask(key: string, list: string, goal: string): Promise<string[] | undefined> {
    const call = { job: 'choose', purpose: 'choose', signal: this.stopping.signal } as const;
    const conversation = new Conversation(this.model, call, { system: loadPrompt('choose', 'context'), context: list });
    try {
      const question = `<goal>\n${clip(redact(goal), GOAL_CHARS)}\n</goal>`;
      return unique((await conversation.askFor(answer, question, MAX_TOKENS)).notes);
    } catch (error) {
      this.answers.delete(key);
      // Status already tells of the model's own failures.
      if (!(error instanceof ModelFailure) && !this.stopping.signal.aborted)
        this.log.error({ err: error }, 'cannot choose memories');
      return undefined;
    }
  }
}
