import { exclusionReason, type Message } from '../../../storage/messages/types.js';
import { fold } from '../../../text/fold.js';
import { timeSlicer } from '../../../util/pace.js';
import { MAX_SOURCE_CHARS } from '../../digest.js';
import { type Proposal, proposalOf } from '../../proposal.js';
import type { Rejection } from '../../receipt.js';
import type { Extractor } from '../extractor.js';
import { proposeLessons } from '../lessons/index.js';
import { findRemarks } from './corrections.js';
import { type Finding, findStatements, MAX_MESSAGE_CHARS, readPartOf } from './statements.js';

const ROUND_MESSAGES = { least: 200, most: 2000 };

/**
 * Each round goes through all notes once, and a long session adds notes as it is read. Rounds of a fixed size would
 * make that quadratic, so they grow to a twentieth of what has been read.
 */
const roundSize = (readSoFar: number): number =>
  Math.min(ROUND_MESSAGES.most, Math.max(ROUND_MESSAGES.least, readSoFar / 20));

/** A "forget" with none of these words may only mean "skip". */
const NAMES_MEMORY =
  /said|told|mention|asked|wrote|rule|note|memor|remember|preference|instruction|convention|thing|forget that|[说讲记规条]|约定/;

function proposalFor(message: number, finding: Exclude<Finding, { kind: 'reject' }>): Proposal {
  const evidence = [{ message, quote: finding.quote }];
  if (finding.kind === 'forget')
    return proposalOf({
      op: 'forget',
      body: finding.about,
      evidence,
      isCasual: !NAMES_MEMORY.test(fold(finding.quote)),
    });
  const { body, type, reach, revises, isPlain } = finding;
  return proposalOf({ body, type, reach, revises, evidence, basis: isPlain ? 'stated' : 'possible' });
}

interface Found {
  proposals: Proposal[];
  passedOver: Rejection[];
}

function readMessage({ id, pk, text }: Message, { proposals, passedOver }: Found): void {
  const isTooLong = text.length > MAX_MESSAGE_CHARS;
  const findings = findStatements(readPartOf(text));
  if (isTooLong) passedOver.push({ message: id, reason: `only its first ${MAX_MESSAGE_CHARS} characters were read` });
  else if (findings.length === 0)
    passedOver.push({ message: id, reason: 'no lasting statement in the words that were typed' });
  for (const finding of findings) {
    if (finding.kind === 'reject') passedOver.push({ message: id, offset: finding.start, reason: finding.reason });
    else proposals.push(proposalFor(pk, finding));
  }
  if (findings.length > 0) return;
  // A change of mind that was said in passing may still replace a note.
  for (const { quote, body, revises } of findRemarks(text)) {
    const evidence = [{ message: pk, quote }];
    if (revises) proposals.push(proposalOf({ body, revises, evidence, basis: 'correction', isCasual: true }));
  }
}

/** `found` is what earlier messages gave. */
export function proposeByRules(messages: Message[], found: Found = { proposals: [], passedOver: [] }): Found {
  for (const message of messages)
    if (message.origin === 'human' && !exclusionReason(message)) readMessage(message, found);
  return found;
}

/** Needs no model. It keeps whole sentences that plainly are lasting, suggests those that may be, and finds lessons. */
export const rulesExtractor: Extractor = {
  name: 'rules',
  async extract({ unread, justRead, readSoFar }) {
    const found: Found = { proposals: [], passedOver: [] };
    const messages: Message[] = [];
    const pace = timeSlicer();
    let chars = 0;
    for (const message of unread()) {
      proposeByRules([message], found);
      await pace();
      chars += message.text.length;
      messages.push(message);
      if (messages.length >= roundSize(readSoFar) || chars > MAX_SOURCE_CHARS) break;
    }
    const earlier = justRead();
    const proposals = [...found.proposals, ...proposeLessons(earlier, messages)];
    return { ...found, proposals, messages, earlier, tasks: [] };
  },
};

/** Whether a typed message asks to remember or forget something, which should not wait for the idle gate. */
export function asksExplicitly(text: string): boolean {
  const opening = readPartOf(text);
  if (!/remem|forget|memor|in mind|note|future|disregard|said|[记忘]|作废/.test(fold(opening))) return false;
  return findStatements(opening).some(
    (finding) => finding.kind === 'forget' || (finding.kind === 'keep' && finding.asked),
  );
}
