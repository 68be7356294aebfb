import { z } from 'zod';
import { digest } from '../../base/ids.js';
import { operationSchema } from '../../engines/model/operations.js';
import { claimOfNote } from '../../engines/rules/claim-index.js';
import { resembles } from '../../engines/rules/relation.js';
import { Editor, flawOfBody } from '../../extract/editor.js';
import { bearsOn, readsAsCommand, unsupported } from '../../extract/grounds.js';
import { isReplaceable, Learner } from '../../extract/learner.js';
import { type Evidence, newNote } from '../../memory/note.js';
import { clip, oneLine } from '../../text/strings.js';
import { isDirective } from '../../text/words.js';
import { addMessage, saveSession } from '../../transcripts/store.js';
import { merge } from '../consolidate.js';
import type { Desk } from './desk.js';
import { Refusal } from './refusal.js';
import { type Tool, tool } from './tool.js';

const MAX_QUOTE_CHARS = 1000;

/** Stores lines of a file as a message, so that a note from the code has a quote that can be checked like any other. */
function citeFile({ work: { store, draft }, scope }: Desk, path: string, quote: string): Evidence {
  const id = `repository-${digest(scope.project ?? '', 8)}`;
  const text = `${path}\n${quote}`;
  const message = { id: digest(text, 12), role: 'tool', origin: 'tool', line: 0, text } as const;
  store.db.transaction(() => {
    const facts = { id, ...scope, subagent: null, agent: 'dreamd', format: 'dreamd', scripted: 1, learn: 0 } as const;
    addMessage(store.db, saveSession(store.db, facts, draft.now), message, draft.now);
  });
  return { session: id, message: message.id, quote, at: draft.now };
}

export const NOTE_TOOLS: Tool[] = [
  tool(
    'propose',
    'Add, confirm, replace or forget a note, on the evidence of messages. To mend a note that misread its source, replace it and cite that source.',
    operationSchema,
    (desk, operation) => {
      const { store, draft } = desk.work;
      if (operation.op !== 'add') desk.ownNote(operation.note ?? '');
      const learner = new Learner(store, draft, desk.scope, desk.notes());
      const editor = new Editor(store.db, learner, desk.scope, desk, draft.now);
      const outcome = editor.apply(operation);
      if ('reason' in outcome) throw new Refusal(`Rejected: ${outcome.reason}.`);
      desk.overwritten += editor.overwritten;
      return `Accepted: ${outcome.ids.join(', ')}`;
    },
  ),
  tool(
    'merge_notes',
    'Fold a note into another that says all that it says. Unless their words show it, the dream waits for review.',
    z.object({ note: z.string(), into: z.string() }),
    (desk, input) => {
      const [note, into] = [desk.removableNote(input.note), desk.ownNote(input.into)];
      if (note === into || note.author !== into.author || note.shared !== into.shared)
        throw new Refusal('Only two notes of the same author, both shared or neither, can be merged.');
      if (!resembles(claimOfNote(note), claimOfNote(into)))
        desk.work.objections.push(`Only the model's judgment says that memory ${note.id} repeats ${into.id}.`);
      merge(desk.work, note, into);
      desk.overwritten++;
      return 'Accepted.';
    },
  ),
  tool(
    'correct_from_code',
    "A tracked file shows that a note is wrong. A fact is replaced by your observation. A rule of the person's stays, and they are warned.",
    z.object({
      note: z.string(),
      path: z.string(),
      quote: z.string().trim().min(1).max(MAX_QUOTE_CHARS).describe('From the file, character for character.'),
      body: z.string().describe('What is the case, told as a fact and not as a command.'),
    }),
    async (desk, { path, quote, ...input }) => {
      const { draft, dream } = desk.work;
      const [note, body, file] = [desk.ownNote(input.note), oneLine(input.body), await desk.checkout.read(path)];
      if (!file.includes(quote)) throw new Refusal('Rejected: its quote is not in the file.');
      if (!bearsOn(`${path} ${quote}`, note) || !bearsOn(body, note))
        throw new Refusal('Rejected: the quote or the body is not about that note.');
      const isRule = note.type === 'user' || note.type === 'feedback' || isDirective(note.body);
      if (isRule || !isReplaceable(note) || note.author === 'team') {
        dream.warnings.push(`Memory ${note.id} seems to disagree with ${clip(path, 200)}. It is still served.`);
        return 'The note stays, and the person is warned.';
      }
      const reason =
        flawOfBody(body) ??
        (readsAsCommand(body) ? 'a file cannot ground an instruction' : undefined) ??
        unsupported(body, `${note.body}\n${path}\n${quote}`, `${note.body}\n${path}\n${file}`);
      if (reason) throw new Refusal(`Rejected: ${reason}.`);
      const fields = { author: 'agent', type: note.type, learned: true, cues: note.cues } as const;
      const found = draft.put(newNote(note, body, draft.now, { ...fields, evidence: [citeFile(desk, path, quote)] }));
      draft.replace(note, found, found.id);
      desk.overwritten++;
      return `Accepted: ${found.id}`;
    },
  ),
  tool(
    'retire_note',
    'Remove a note on your own judgment. With no evidence to check, the whole dream then waits until the person reviews it.',
    z.object({ note: z.string() }),
    (desk, { note }) => {
      // The guard holds back any dream from which a note vanishes in this way.
      desk.work.draft.forget(desk.removableNote(note));
      return 'Noted for review.';
    },
  ),
];
