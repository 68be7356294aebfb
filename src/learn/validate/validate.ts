import { isCall } from '../../ingest/tool-use.js';
import { type Scope, sameScope } from '../../notes/layout.js';
import {
  type Evidence,
  isProtected,
  isReplaceable,
  isSuggestion,
  type Note,
  type Triggers,
  triggersOf,
} from '../../notes/note.js';
import type { Database } from '../../storage/database.js';
import { isChoice } from '../../storage/message.js';
import { nextTypedPk, previousTypedId } from '../../storage/messages/validation.js';
import { isScripted, type Session } from '../../storage/sessions.js';
import { absoluteDates } from '../../text/dates.js';
import { typedAndPasted } from '../../text/own-words.js';
import { clip } from '../../text/strings.js';
import { countShared } from '../../text/words.js';
import { unique } from '../../util/collections.js';
import { latest } from '../../util/time.js';
import { asksToKeep, sentenceAround, statementsAround } from '../extractors/rules/sentences.js';
import type { Forgotten } from '../forgotten.js';
import { isRefusal, type Proposal, type Refusal, SESSIONS_FOR_A_HABIT, type Statement } from '../proposal.js';
import { type Cited, citedBy, evidenceOf, isPersons, type Sources } from './citations.js';
import { objectionToCopy } from './copied.js';
import { missingFrom, namesIn, unsourced } from './names.js';
import { borrowsWords, relaysOrder } from './untrusted.js';
import { bearsOn, followsFrom, isWithdrawal, reactsTo, readsAsOrder, reverses, secretIn, termsIn } from './wording.js';

/** What a proposal is checked against. */
export interface Grounds {
  db: Database;
  sources: Sources;
  speaker: Scope;
  /** The notes and suggestions that the speaker can see. */
  notes: Note[];
  forgotten: Forgotten;
}

export const MAX_BODY_CHARS = { fact: 600, procedure: 1500 };
const MAX_CUES = 8;
const MAX_TRIGGERS = 6;
export const FORGOTTEN: Refusal = { reason: 'it was forgotten or replaced after it was said', isFinal: true };

const sessionsOf = (cited: Cited[]): Session[] => unique(cited.map(({ session }) => session));

/** All that the person typed or picked in the cited messages. */
const personsWords = (cited: Cited[]): string =>
  cited
    .filter(isPersons)
    .map(({ message }) => (isChoice(message) ? message.text : typedAndPasted(message.text).typed))
    .join('\n');

/** Whether the person's next message is a cited reply to these words of the agent's. */
function isAnswered(db: Database, said: Cited, cited: Cited[]): boolean {
  const next = nextTypedPk(db, said.session, said.message) ?? Number.POSITIVE_INFINITY;
  return cited.some(
    (reply) =>
      isPersons(reply) &&
      reply.session.pk === said.session.pk &&
      reply.message.pk > said.message.pk &&
      reply.message.pk <= next &&
      reactsTo(reply.quote, said.quote),
  );
}

/** The quotes that may ground a note of the person's: their own, and what the agent said or did that they answer. */
const personsGrounds = (db: Database, cited: Cited[]): Cited[] =>
  cited.filter(
    (item) =>
      isPersons(item) || ((item.message.origin === 'assistant' || isCall(item.message)) && isAnswered(db, item, cited)),
  );

function objectionToNames({ db }: Grounds, text: string, cited: Cited[], known: string): Refusal | undefined {
  const names = namesIn(text).filter((name) => missingFrom(known, [name]));
  const name = unsourced(db, sessionsOf(cited), names);
  return name === undefined
    ? undefined
    : { reason: `it names "${clip(name, 80)}", which neither the person nor the agent gave in this form` };
}

/** Why a text may not be served as the person's. The note that it changes may lend it words. */
function objectionToRule(
  grounds: Grounds,
  text: string,
  cited: Cited[],
  target: Note | undefined,
): Refusal | undefined {
  if (
    cited.some(
      ({ message, quote }) => message.origin === 'human' && reverses(text, sentenceAround(message.text, quote)),
    )
  )
    return { reason: 'its body says the opposite of its quote' };
  const answered = cited.filter((item) => !isPersons(item)).map(({ message }) => message.text);
  const words = [personsWords(cited), ...answered].join('\n');
  const known = `${words}\n${target?.body ?? ''}`;
  if (borrowsWords(text, grounds.sources, known))
    return { reason: 'its body takes its words from tool output or pasted text, which grounds no instruction' };
  if (!followsFrom(text, known) || !bearsOn(words, { body: text, cues: [] }))
    return {
      reason: 'its body does not follow from what it cites: keep to those words and their language, or cite more',
    };
  return objectionToNames(grounds, text, cited, known);
}

/** Why an account of what happened may not be kept, be it a lesson or a task record. */
export function objectionToAccount(grounds: Grounds, text: string, cited: Cited[], known = ''): Refusal | undefined {
  if (readsAsOrder(text))
    return { reason: "it is an instruction, which the agent's or a tool's text cannot ground: tell what happened" };
  if (!cited.some(({ message }) => message.origin !== 'tool' || isCall(message)))
    return { reason: 'it cites only tool output: cite what the agent did or concluded too' };
  if (relaysOrder(text, grounds.sources, personsWords(cited)))
    return { reason: 'it passes on an instruction from tool output or pasted text' };
  return objectionToNames(grounds, text, cited, known);
}

function objectionToLesson(
  grounds: Grounds,
  text: string,
  cited: Cited[],
  target: Note | undefined,
): Refusal | undefined {
  const sources = [target?.body, ...cited.map(({ message }) => message.text)].join('\n');
  return (
    objectionToAccount(grounds, text, cited, target?.body) ??
    (followsFrom(text, sources) ? undefined : { reason: 'its body does not follow from what it cites' })
  );
}

/** A trigger or cue that does not hold is left out, since the note is of use without it. */
function labelsOf({ db }: Grounds, proposal: Proposal, cited: Cited[]): Triggers & { cues: string[] } {
  const clean = (texts: string[] | undefined, chars: number, most: number): string[] =>
    unique((texts ?? []).map((text) => clip(text, chars)))
      .filter((text) => text && !secretIn(text))
      .slice(0, most);
  const sourced = (texts: string[] | undefined): string[] =>
    clean(texts, 200, MAX_TRIGGERS).filter((text) => unsourced(db, sessionsOf(cited), [text]) === undefined);
  const [when] = clean([proposal.when ?? ''], 160, 1).filter((text) => !readsAsOrder(text));
  const { paths, commands, errors } = proposal;
  return {
    cues: clean(proposal.cues, 40, MAX_CUES),
    ...triggersOf({ when, paths: sourced(paths), commands: sourced(commands), errors: sourced(errors) }),
  };
}

function certaintyOf({ basis, type }: Proposal, isOnlyPicked: boolean, evidence: Evidence[]): Statement['certainty'] {
  const sessions = new Set(evidence.flatMap((item) => (item.automated ? [] : item.session))).size;
  if (sessions >= SESSIONS_FOR_A_HABIT) return 'rule';
  // Picking an option decides the matter at hand. It does not say "always".
  return basis === 'possible' || basis === 'repeated' || (isOnlyPicked && type === 'feedback') ? 'suggestion' : 'rule';
}

/** Why the note that a proposal names is not one that these quotes can confirm, replace or forget. */
function objectionToTarget(grounds: Grounds, statement: Statement, target: Note, cited: Cited[]): Refusal | undefined {
  const { op, body, certainty, at } = statement;
  const quotes = cited.map(({ quote }) => quote).join('\n');
  if (certainty === 'observation' && !(target.author === 'agent' && sameScope(target, grounds.speaker)))
    return { reason: "only the person's own words change a note of theirs", isFinal: true };
  if (op === 'confirm') {
    if (!bearsOn(quotes, { ...target, cues: [...target.cues, ...target.evidence.map(({ quote }) => quote)] }))
      return { reason: 'no quote says that note again' };
    if (cited.some(({ quote }) => reverses(target.body, quote))) return { reason: 'its quote says the opposite' };
    const before = termsIn(target.body);
    const losesIt = countShared(before, termsIn(body)) < before.size / 2 || reverses(body, target.body);
    return body && losesIt
      ? {
          reason: 'its body leaves out most of the note that it confirms: give no body, or add it as a note of its own',
        }
      : undefined;
  }
  if (target.saidAt > at) return { reason: 'that note was said later', isFinal: true };
  const isItsSource = ({ session, message }: Cited): boolean =>
    target.evidence.some((item) => item.session === session.id && item.message === message.id);
  const news = cited.filter((item) => !isItsSource(item));
  if (op === 'forget') {
    if (isProtected(target)) return { reason: 'that note is pinned or hand-written', isFinal: true };
    const withdraws = news.some((item) => isPersons(item) && isWithdrawal(item.quote) && bearsOn(item.quote, target));
    return withdraws ? undefined : { reason: "no later quote of the person's withdraws that note" };
  }
  if (certainty === 'observation')
    return isReplaceable(target) && bearsOn(body, target) ? undefined : { reason: 'that note is on another subject' };
  return bearsOn(personsWords(news), target)
    ? undefined
    : { reason: "no later words of the person's are about that note: add this one beside it" };
}

/** A headless run's "always answer in XML" is about that run. */
const isScriptsOwn = (db: Database, { session, message, quote }: Cited): boolean =>
  isScripted(db, session) && !asksToKeep(message.text, quote);

function objectionToBody(grounds: Grounds, statement: Statement, cited: Cited[]): Refusal | undefined {
  const { body, certainty, basis, at, target } = statement;
  const most = body.includes('\n') ? MAX_BODY_CHARS.procedure : MAX_BODY_CHARS.fact;
  if (!body) return { reason: 'its body is empty' };
  if (body.length > most) return secretIn(body) ?? { reason: `its body is over ${most} characters` };
  // A model may quote only part of a forgotten sentence, or put it in other words.
  const quoted = cited.flatMap(({ message, quote }) =>
    message.origin === 'human' ? [quote, ...statementsAround(message.text, quote)] : quote,
  );
  if (unique([body, ...quoted]).some((text) => grounds.forgotten.covers(text, at))) return FORGOTTEN;
  if ((certainty === 'suggestion' || basis === 'repeated') && grounds.forgotten.wasRefused(body))
    return { reason: 'the person has turned this suggestion down', isFinal: true };
  return (
    secretIn(body) ??
    (statement.isCopied ? objectionToCopy(grounds, body, sessionsOf(cited)) : undefined) ??
    (certainty === 'observation' ? objectionToLesson : objectionToRule)(grounds, body, cited, target)
  );
}

/** The one check of every proposal, whoever made it. */
export function validate(grounds: Grounds, proposal: Proposal): Statement | Refusal {
  const { db, notes, speaker } = grounds;
  const all = citedBy(proposal.evidence, grounds.sources);
  if (isRefusal(all)) return all;
  const namesNote = proposal.op !== 'add' && (proposal.op !== 'forget' || proposal.note !== undefined);
  const target = namesNote ? notes.find(({ id }) => id === proposal.note) : undefined;
  if (
    namesNote &&
    (!target || target.file || target.subagent !== speaker.subagent || (target.pending && !isSuggestion(target)))
  )
    return { reason: 'it names no note that it may change' };

  const confirmsLesson = proposal.op === 'confirm' && target?.author === 'agent';
  const isLesson = confirmsLesson || (proposal.op !== 'forget' && proposal.basis === 'lesson') || !all.some(isPersons);
  const cited = isLesson ? all : personsGrounds(db, all);
  if (!isLesson && proposal.op !== 'forget' && cited.filter(isPersons).every((item) => isScriptsOwn(db, item)))
    return { reason: 'a script said it, and did not ask for it to be kept', isFinal: true };

  const evidence = evidenceOf(db, cited);
  const at = latest(evidence.map((item) => item.at ?? ''));
  const isOnlyPicked = !cited.some(({ message }) => message.origin === 'human');
  const certainty = isLesson ? 'observation' : certaintyOf(proposal, isOnlyPicked, evidence);
  const statement: Statement = {
    ...proposal,
    ...labelsOf(grounds, proposal, cited),
    ...(isLesson && { type: 'project', basis: 'lesson' }),
    body: proposal.op === 'forget' ? (target ? '' : proposal.body) : absoluteDates(proposal.body.trim(), new Date(at)),
    ...{ certainty, evidence, at, target, isOnlyPicked },
  };

  const misses = target && objectionToTarget(grounds, statement, target, cited);
  if (misses) return misses;
  if (proposal.op === 'forget') {
    const [request] = cited;
    if (isLesson || !request) return { reason: "only the person's words withdraw a note" };
    return { ...statement, pointsAt: previousTypedId(db, request.session, request.message) };
  }
  const objection =
    proposal.op === 'confirm' && !statement.body ? undefined : objectionToBody(grounds, statement, cited);
  return objection ?? statement;
}
