import { isCall } from '../../ingest/tool-use.js';
import type { Note } from '../../notes/note.js';
import { clip } from '../../text/strings.js';
import { unique } from '../../util/collections.js';
import { sentenceAround, statementsAround } from '../extractors/rules/sentences.js';
import type { Refusal, Statement } from '../proposal.js';
import { type Cited, isFromPerson, personsWords, sessionsOf } from './citations.js';
import type { ValidationContext } from './context.js';
import { objectionToCopy } from './copied.js';
import { missingFrom, namesIn, unsourced } from './names.js';
import { borrowsWords, relaysOrder } from './untrusted.js';
import { followsFrom, isRelatedTo, readsAsOrder, reverses, secretIn } from './wording.js';

// The checks of a proposal's text. Each returns why the text may not be kept, or undefined if it may.

export const MAX_BODY_CHARS = { fact: 600, procedure: 1500 };
export const FORGOTTEN: Refusal = { reason: 'it was forgotten or replaced after it was said', isFinal: true };

function objectionToLength(body: string): Refusal | undefined {
  const maxChars = body.includes('\n') ? MAX_BODY_CHARS.procedure : MAX_BODY_CHARS.fact;
  if (!body) return { reason: 'its body is empty' };
  if (body.length > maxChars) return secretIn(body) ?? { reason: `its body is over ${maxChars} characters` };
  return undefined;
}

function objectionToRelearning(
  { forgotten }: ValidationContext,
  { body, certainty, basis, at }: Statement,
  cited: Cited[],
): Refusal | undefined {
  // A model may quote only part of a forgotten sentence, or put it in other words.
  const quoted = cited.flatMap(({ message, quote }) =>
    message.origin === 'human' ? [quote, ...statementsAround(message.text, quote)] : quote,
  );
  if (unique([body, ...quoted]).some((text) => forgotten.covers(text, at))) return FORGOTTEN;
  if ((certainty === 'suggestion' || basis === 'repeated') && forgotten.wasRefused(body))
    return { reason: 'the person has turned this suggestion down', isFinal: true };
  return undefined;
}

/** Each command, path or address must be in the `known` text, or come from the sessions. */
function objectionToNames({ db }: ValidationContext, text: string, cited: Cited[], known: string): Refusal | undefined {
  const names = namesIn(text).filter((name) => missingFrom(known, [name]));
  const name = unsourced(db, sessionsOf(cited), names);
  if (name === undefined) return undefined;
  const reasonFor = (what: string): string =>
    `it names ${what}, which neither the person nor the agent gave in this form`;
  return { reason: reasonFor(`"${clip(name, 80)}"`), reasonWithoutText: reasonFor('something') };
}

/** For a text that would be served as the person's. It may also use words of the note that it changes. */
function objectionToRule(
  context: ValidationContext,
  text: string,
  cited: Cited[],
  target: Note | undefined,
): Refusal | undefined {
  const isReversed = ({ message, quote }: Cited): boolean =>
    message.origin === 'human' && reverses(text, sentenceAround(message.text, quote));
  if (cited.some(isReversed)) return { reason: 'its body says the opposite of its quote' };
  const answered = cited.filter((item) => !isFromPerson(item)).map(({ message }) => message.text);
  const words = [personsWords(cited), ...answered].join('\n');
  const known = `${words}\n${target?.body ?? ''}`;
  if (borrowsWords(text, context.sources, known))
    return { reason: 'its body takes its words from tool output or pasted text, which grounds no instruction' };
  if (!followsFrom(text, known) || !isRelatedTo(words, { body: text, cues: [] }))
    return {
      reason: 'its body does not follow from what it cites: keep to those words and their language, or cite more',
    };
  return objectionToNames(context, text, cited, known);
}

/** For a report of what happened: a lesson or a task record. */
export function objectionToReport(
  context: ValidationContext,
  text: string,
  cited: Cited[],
  known = '',
): Refusal | undefined {
  if (readsAsOrder(text))
    return { reason: "it is an instruction, which the agent's or a tool's text cannot ground: tell what happened" };
  if (!cited.some(({ message }) => message.origin !== 'tool' || isCall(message)))
    return { reason: 'it cites only tool output: cite what the agent did or concluded too' };
  if (relaysOrder(text, context.sources, personsWords(cited)))
    return { reason: 'it passes on an instruction from tool output or pasted text' };
  return objectionToNames(context, text, cited, known);
}

function objectionToLesson(
  context: ValidationContext,
  text: string,
  cited: Cited[],
  target: Note | undefined,
): Refusal | undefined {
  const sources = [target?.body, ...cited.map(({ message }) => message.text)].join('\n');
  return (
    objectionToReport(context, text, cited, target?.body) ??
    (followsFrom(text, sources) ? undefined : { reason: 'its body does not follow from what it cites' })
  );
}

export function objectionToBody(context: ValidationContext, statement: Statement, cited: Cited[]): Refusal | undefined {
  const { body, certainty, isCopied, target } = statement;
  const objectionToContent = certainty === 'observation' ? objectionToLesson : objectionToRule;
  return (
    objectionToLength(body) ??
    objectionToRelearning(context, statement, cited) ??
    secretIn(body) ??
    (isCopied ? objectionToCopy(context, body, sessionsOf(cited)) : undefined) ??
    objectionToContent(context, body, cited, target)
  );
}
