import type { Catalog } from '../notes/catalog.js';
import { erasedHashesOf, messageHash } from '../notes/erased-messages.js';
import { sessionTombstonePath } from '../notes/forgotten.js';
import type { Database } from '../storage/database.js';
import { firstMessageIds } from '../storage/messages/messages.js';
import { findSession } from '../storage/sessions/sessions.js';
import { redactAsV1 } from '../text/redaction/v1.js';
import { digest } from '../util/ids.js';
import type { MessageMatcher, PostedMessage } from './identity.js';

const OPENING_MESSAGES = 20;

export interface SessionName {
  id: string;
  /** The ids under which this conversation may have been erased. */
  aliases: string[];
}

function* openingOf(post: Iterable<PostedMessage>): Iterable<PostedMessage> {
  let count = 0;
  for (const message of post) {
    if (count++ === OPENING_MESSAGES) return;
    yield message;
  }
}

/**
 * A hash of the project and the first typed message, or else the first message. The text is redacted as the first
 * version did, which never changes, so that the same transcript always gets the same id.
 */
function baseIdOf(project: string | null, post: Iterable<PostedMessage>): string {
  let first: string | undefined;
  for (const { origin, original, text } of openingOf(post)) {
    if (first !== undefined && origin !== 'human') continue;
    const redacted = redactAsV1(original ?? text);
    if (!/\S/.test(redacted)) continue;
    first = redacted;
    if (origin === 'human') break;
  }
  return `s${digest(`${project}\n${first}`, 16)}`;
}

/**
 * Names a transcript that has no session id. It belongs to the stored session with the same first messages, so that a
 * longer version of it finds that session again. Other conversations with the same base id get a numbered one.
 */
export function deriveSessionId(
  db: Database,
  catalog: Catalog,
  project: string | null,
  post: Iterable<PostedMessage>,
  matcher: MessageMatcher,
): SessionName {
  const base = baseIdOf(project, post);
  const variant = (nth: number): string => (nth ? `${base}-${nth}` : base);
  const aliases: string[] = [];
  const isTaken = (id: string): boolean => Boolean(findSession(db, id)) || catalog.files.has(sessionTombstonePath(id));
  while (isTaken(variant(aliases.length))) aliases.push(variant(aliases.length));

  const erased = erasedHashesOf(catalog, aliases);
  const opening = Array.from(openingOf(post), (message) => ({
    id: message.id,
    isErased: !erased.isEmpty && matcher.matches(message, (hash) => erased.has(messageHash(hash, message.id))),
  }));
  const hasSameOpening = (id: string): boolean => {
    const stored = firstMessageIds(db, id, opening.length);
    if (stored.length === 0) return false;
    // A session that went on after its erasure lacks the erased messages.
    const lacksOpening = stored[0] !== opening[0]?.id;
    const expected = lacksOpening ? opening.filter(({ isErased }) => !isErased) : opening;
    return stored.slice(0, expected.length).every((storedId, at) => storedId === expected[at]?.id);
  };
  const isEmpty = (id: string): boolean => !findSession(db, id)?.total;
  return { id: aliases.find(hasSameOpening) ?? aliases.find(isEmpty) ?? variant(aliases.length), aliases };
}
