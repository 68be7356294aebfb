import { isCall } from '../../ingest/tool-use.js';
import type { Scope } from '../../notes/layout.js';
import { type Evidence, isSuggestion, type Note } from '../../notes/note.js';
import type { Database } from '../../storage/database.js';
import { nextTypedPk, previousTypedId } from '../../storage/messages/validation.js';
import { isScripted } from '../../storage/sessions/scripted.js';
import { absoluteDates } from '../../text/dates.js';
import { latest } from '../../util/time.js';
import { asksToKeep } from '../extractors/rules/sentences.js';
import { isRefusal, type Proposal, type Refusal, SESSIONS_FOR_A_HABIT, type Statement } from '../proposal.js';
import { objectionToBody } from './body.js';
import { type Cited, citedBy, evidenceOf, isFromPerson, sessionsOf } from './citations.js';
import type { ValidationContext } from './context.js';
import { validLabels } from './labels.js';
import { objectionToTarget } from './target.js';
import { reactsTo } from './wording.js';

/** A "forget" from the rules names no note: it gives a topic, or points at the message before it. */
const needsTarget = ({ op, note }: Proposal): boolean => op !== 'add' && (op !== 'forget' || note !== undefined);

const mayChange = (speaker: Scope, note: Note): boolean =>
  !note.file && note.subagent === speaker.subagent && (!note.pending || isSuggestion(note));

/** It is the agent's lesson if it says so, confirms one, or cites nothing of the person's. */
const isAgentsLesson = ({ op, basis }: Proposal, target: Note | undefined, quotes: Cited[]): boolean =>
  (op !== 'forget' && basis === 'lesson') ||
  (op === 'confirm' && target?.author === 'agent') ||
  !quotes.some(isFromPerson);

/** Whether the person's next message is a cited reply to these words of the agent's. */
function isAnswered(db: Database, said: Cited, quotes: Cited[]): boolean {
  const next = nextTypedPk(db, said.session, said.message) ?? Number.POSITIVE_INFINITY;
  return quotes.some(
    (reply) =>
      isFromPerson(reply) &&
      reply.session.pk === said.session.pk &&
      reply.message.pk > said.message.pk &&
      reply.message.pk <= next &&
      reactsTo(reply.quote, said.quote),
  );
}

/** The quotes that may support a note of the person's: their own, and what the agent said or did that they answer. */
function quotesForPerson(db: Database, quotes: Cited[]): Cited[] {
  const isFromAgent = ({ message }: Cited): boolean => message.origin === 'assistant' || isCall(message);
  return quotes.filter((item) => isFromPerson(item) || (isFromAgent(item) && isAnswered(db, item, quotes)));
}

/** A headless run's "always answer in XML" is about that run, unless it asks to be remembered. */
const isOnlyForScript = (db: Database, cited: Cited[]): boolean =>
  cited
    .filter(isFromPerson)
    .every(({ session, message, quote }) => isScripted(db, session) && !asksToKeep(message.text, quote));

function certaintyOf({ basis, type }: Proposal, isOnlyPicked: boolean, evidence: Evidence[]): Statement['certainty'] {
  const sessions = new Set(evidence.flatMap((item) => (item.automated ? [] : item.session))).size;
  if (sessions >= SESSIONS_FOR_A_HABIT) return 'rule';
  // Picking an option decides the matter at hand. It does not say "always".
  return basis === 'possible' || basis === 'repeated' || (isOnlyPicked && type === 'feedback') ? 'suggestion' : 'rule';
}

function bodyOf({ op, body }: Proposal, target: Note | undefined, saidAt: string): string {
  if (op === 'forget') return target ? '' : body;
  return absoluteDates(body.trim(), new Date(saidAt));
}

function statementOf(
  db: Database,
  proposal: Proposal,
  target: Note | undefined,
  cited: Cited[],
  isLesson: boolean,
): Statement {
  const evidence = evidenceOf(db, cited);
  const at = latest(evidence.map((item) => item.at ?? ''));
  const isOnlyPicked = !cited.some(({ message }) => message.origin === 'human');
  return {
    ...proposal,
    ...validLabels(db, proposal, sessionsOf(cited)),
    ...(isLesson && { type: 'project', basis: 'lesson' }),
    body: bodyOf(proposal, target, at),
    certainty: isLesson ? 'observation' : certaintyOf(proposal, isOnlyPicked, evidence),
    evidence,
    at,
    target,
    isOnlyPicked,
  };
}

/** The one check of every proposal, whoever made it. */
export function validate(context: ValidationContext, proposal: Proposal): Statement | Refusal {
  const { db, notes, speaker } = context;

  // 1. Find its quotes in their messages.
  const quotes = citedBy(proposal.evidence, context.sources);
  if (isRefusal(quotes)) return quotes;

  // 2. Find the note that it would change.
  const target = needsTarget(proposal) ? notes.find(({ id }) => id === proposal.note) : undefined;
  if (needsTarget(proposal) && !(target && mayChange(speaker, target)))
    return { reason: 'it names no note that it may change' };

  // 3. Decide whose note it is, and so which quotes count.
  const isLesson = isAgentsLesson(proposal, target, quotes);
  const cited = isLesson ? quotes : quotesForPerson(db, quotes);
  if (!isLesson && proposal.op !== 'forget' && isOnlyForScript(db, cited))
    return { reason: 'a script said it, and did not ask for it to be kept', isFinal: true };
  const statement = statementOf(db, proposal, target, cited, isLesson);

  // 4. Check that the quotes justify the change to that note.
  const objection = objectionToTarget(speaker, statement, cited);
  if (objection) return objection;

  // 5. Check its body. A request to forget has none to keep, and a confirmation may have none.
  if (proposal.op === 'forget') {
    const [request] = cited;
    if (isLesson || !request) return { reason: "only the person's words withdraw a note" };
    return { ...statement, pointsAt: previousTypedId(db, request.session, request.message) };
  }
  if (proposal.op === 'confirm' && !statement.body) return statement;
  return objectionToBody(context, statement, cited) ?? statement;
}
