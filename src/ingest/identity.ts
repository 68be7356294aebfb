import type { Database } from '../storage/database.js';
import { digestOf } from '../storage/messages/insert.js';
import { hashesUnderId } from '../storage/messages/messages.js';
import type { IncomingMessage } from '../storage/messages/types.js';
import type { Session } from '../storage/sessions/sessions.js';
import { redactAsV1, textsInV1 } from '../text/redaction/v1.js';
import { digest } from '../util/ids.js';

// A posted message equals a stored or erased one if their ids and texts are equal. But only redacted text is stored, and
// the result of redaction changes with each version, and with each secret that a later turn names. So a message is
// compared under several hashes.

/** A redacted message. `original` is its text as posted, if that differs. It is never stored. */
export interface PostedMessage extends IncomingMessage {
  original?: string | undefined;
}

/**
 * A hash of the length of an unredacted text and the positions of its white space. It tells two messages with one id
 * apart, whatever the redaction. A hash of the text itself would let whoever reads it test guesses at a password.
 */
export function outlineOf(original: string): string {
  let sum = 0;
  for (let at = 0; at < original.length; at++)
    if (original.charCodeAt(at) <= 32) sum = Math.imul(sum ^ at, 16_777_619) + 1;
  return digest(`outline\n${original.length} ${sum}`, 16);
}

/** The hashes under which this version may know a message. */
export function digestsOf(message: PostedMessage): string[] {
  const { original } = message;
  return [
    digestOf(message),
    ...(original === undefined ? [] : [digest(original, 16)]),
    outlineOf(original ?? message.text),
  ];
}

/** Compares the messages of one post with hashes that any version has stored. */
export class MessageMatcher {
  private secretsInV1: Set<string> | undefined;

  constructor(private readonly post: Iterable<PostedMessage>) {}

  /** Whether `isKnown` holds for any hash that the message may have been stored under. */
  matches(message: PostedMessage, isKnown: (textDigest: string) => boolean): boolean {
    if (digestsOf(message).some(isKnown)) return true;
    for (const text of textsInV1(message.original ?? message.text, this.findSecretsInV1()))
      if (isKnown(digest(text, 16))) return true;
    return false;
  }

  /** For a message whose id is taken by other text: whether that text is the same one, redacted differently. */
  isStored(db: Database, session: Session, message: PostedMessage): boolean {
    const rows = hashesUnderId(db, session, message.id);
    return this.matches(message, (hash) => rows.some((row) => row.digest === hash || row.outline === hash));
  }

  private findSecretsInV1(): Set<string> {
    if (this.secretsInV1) return this.secretsInV1;
    this.secretsInV1 = new Set();
    for (const { original, text } of this.post) redactAsV1(original ?? text, this.secretsInV1);
    return this.secretsInV1;
  }
}

/** The id under which a message is stored if its own is taken by another. */
export const alternateId = ({ id, text }: IncomingMessage): string => `${id}~${digest(text, 8)}`;
