import { pacer } from '../../base/pace.js';
import { absoluteDates } from '../../text/dates.js';
import { fold } from '../../text/fold.js';
import type { Message } from '../../transcripts/message.js';
import type { Engine, Reading } from '../engine.js';
import { findCorrections } from './corrections.js';
import { english } from './english/index.js';
import { compile, patternsOf } from './language.js';
import { findStatements } from './statements.js';

/** Past this length a message is a paste. The receipt says that the rest was not read. */
const MAX_MESSAGE_CHARS = 100_000;

const NAMES_MEMORY =
  /said|told|mention|asked|wrote|rule|note|memor|remember|preference|instruction|convention|thing|forget that|[说讲记规条]|约定/;

function readMessage(source: Message, reading: Reading): void {
  const { id: message, text, timestamp } = source;
  const isTooLong = text.length > MAX_MESSAGE_CHARS;
  const findings = findStatements(isTooLong ? text.slice(0, text.lastIndexOf('\n', MAX_MESSAGE_CHARS) + 1) : text);
  if (isTooLong)
    reading.passedOver.push({ message, reason: `only its first ${MAX_MESSAGE_CHARS} characters were read` });
  else if (findings.length === 0)
    reading.passedOver.push({ message, reason: 'no lasting statement in the words that were typed' });
  for (const finding of findings) {
    if (finding.kind === 'reject') reading.passedOver.push({ message, reason: finding.reason });
    else if (finding.kind === 'forget')
      reading.proposals.push({
        op: 'forget',
        message,
        quote: finding.quote,
        about: finding.about,
        isCasual: !NAMES_MEMORY.test(fold(finding.quote)),
      });
    else {
      const { quote, type, reach, revises } = finding;
      reading.proposals.push({
        op: 'keep',
        message,
        quote,
        body: absoluteDates(quote, new Date(timestamp)),
        type,
        reach,
        revises,
      });
    }
  }
  if (findings.length > 0) return;
  for (const correction of findCorrections(source)) {
    if (correction.revises) reading.proposals.push({ ...correction, onlyToReplace: true });
  }
}

/** `reading` is what earlier messages gave. */
export function readByRules(messages: Message[], reading: Reading = { proposals: [], passedOver: [] }): Reading {
  for (const message of messages) if (message.origin === 'human') readMessage(message, reading);
  return reading;
}

export const rulesEngine: Engine = {
  name: 'rules',
  async read(messages) {
    const [reading, pace] = [readByRules([]), pacer()];
    for (const message of messages) {
      readByRules([message], reading);
      await pace();
    }
    return reading;
  },
};

/** Compiles the English patterns a few at a time. On first use they would be compiled in one go. */
export async function warmUpRules(): Promise<void> {
  const pace = pacer();
  for (const pattern of patternsOf(english)) {
    compile(pattern);
    await pace();
  }
}

/** Whether a typed message asks to remember or forget something, which should not wait for the idle gate. */
export function asksExplicitly(text: string): boolean {
  const opening = text.slice(0, MAX_MESSAGE_CHARS);
  if (!/remem|forget|memor|in mind|note|future|disregard|said|[记忘]|作废/.test(fold(opening))) return false;
  return findStatements(opening).some(
    (finding) => finding.kind === 'forget' || (finding.kind === 'keep' && finding.asked),
  );
}
