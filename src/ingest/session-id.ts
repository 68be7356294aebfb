import type { Catalog } from '../notes/catalog.js';
import { marksOfSessions, messageMark } from '../notes/erased-messages.js';
import { sessionTombstone } from '../notes/forgotten.js';
import type { Database } from '../storage/database.js';
import { firstMessageIds } from '../storage/messages.js';
import { findSession } from '../storage/sessions.js';
import { redactAsV1 } from '../text/redaction/v1.js';
import { digest } from '../util/ids.js';
import type { Identities, PostedMessage } from './identity.js';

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

/** By the first version's redaction, which never changes, so that the same transcript always gets the same id. */
function baseOf(project: string | null, post: Iterable<PostedMessage>): string {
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

/** A transcript with no id belongs to the session that opens as it does, so that a longer version finds it again. */
export function deriveSessionId(
  db: Database,
  catalog: Catalog,
  project: string | null,
  post: Iterable<PostedMessage>,
  identities: Identities,
): SessionName {
  const base = baseOf(project, post);
  const variant = (nth: number): string => (nth ? `${base}-${nth}` : base);
  const aliases: string[] = [];
  for (let id = base; findSession(db, id) || catalog.files.has(sessionTombstone(id)); id = variant(aliases.length))
    aliases.push(id);

  const marks = marksOfSessions(catalog, aliases);
  const opening = Array.from(openingOf(post), (message) => ({
    id: message.id,
    isErased: !marks.isEmpty && identities.matches(message, (hash) => marks.has(messageMark(hash, message.id))),
  }));
  const opensAlike = (id: string): boolean => {
    const stored = firstMessageIds(db, id, opening.length);
    if (stored.length === 0) return false;
    // A session that went on after its erasure lacks the erased messages.
    const lacksOpening = stored[0] !== opening[0]?.id;
    const expected = lacksOpening ? opening.filter(({ isErased }) => !isErased) : opening;
    return stored.slice(0, expected.length).every((storedId, at) => storedId === expected[at]?.id);
  };
  const isFree = (id: string): boolean => !findSession(db, id)?.total;
  return { id: aliases.find(opensAlike) ?? aliases.find(isFree) ?? variant(aliases.length), aliases };
}
