import type { Note } from '../../notes/note.js';
import { type Claim, claimOf } from '../compare/claim.js';
import { claimOfNote } from '../compare/claim-index.js';
import { topicOverlap } from '../compare/sameness.js';
import type { Statement } from '../proposal.js';
import type { Outcome, WorkingSet } from './working-set.js';

const MAX_FORGOTTEN_AT_ONCE = 5;

/** The notes that "forget what I said about ..." means. */
function notesAbout(topic: Claim, notes: Note[], isCasual: boolean): Note[] {
  if (isCasual && topic.all.size < 2) return [];
  const scores = notes.map((note) => topicOverlap(topic, claimOfNote(note)));
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const matches = notes.filter((_, at) => scores[at] === best);
  // A partial match counts only when it singles out one note.
  return best >= 0.75 || (!isCasual && best >= 0.5 && matches.length === 1) ? matches : [];
}

/** A request names a note, gives a topic, or as "forget that" points at the message before it. */
function notesMeantBy(notes: WorkingSet, request: Statement): Note[] {
  const { body, target, pointsAt, isCasual = false, evidence, at } = request;
  const known = notes.all().filter((note) => notes.mayWrite(note) && (note.evidence[0]?.at ?? note.saidAt) <= at);
  if (target) return known.filter((note) => note === notes.current(target));
  if (body) return notesAbout(claimOf(body), known, isCasual);
  return known.filter(
    ({ evidence: [only, ...others] }) =>
      others.length === 0 && only?.session === evidence[0]?.session && only?.message === pointsAt,
  );
}

export function forget(notes: WorkingSet, request: Statement): Outcome {
  const { body, isCasual, at } = request;
  if (body && !isCasual && notes.speaker.subagent === null) notes.disowned.push({ kind: 'request', text: body, at });
  // What the person said again after this request stays.
  const gone = notesMeantBy(notes, request).filter((note) => note.saidAt <= at);
  if (gone.length === 0) return { reason: 'no memory matches what it asks to forget', isFinal: true };
  if (gone.length > MAX_FORGOTTEN_AT_ONCE)
    return { reason: `${gone.length} memories match what it asks to forget: name one`, isFinal: true };
  for (const note of gone) notes.remove(note, { kind: 'forget', note, at });
  return { ids: gone.map((note) => note.id) };
}
