import type { Catalog } from '../notes/catalog.js';
import {
  allErasedHashes,
  copyHash,
  draftSessionTombstone,
  type ErasedMessage,
  erasedHashesOf,
  mayBeCopied,
  messageHash,
} from '../notes/erased-messages.js';
import type { MemoryStore } from '../notes/store.js';
import { digestOf } from '../storage/messages/insert.js';
import { digestsOf, outlineOf, type PostedMessage } from './identity.js';
import type { KnownSecrets } from './known-secrets.js';
import type { Post } from './post.js';

// Keeps the messages of an erased session from being stored again when its transcript is posted again.

export const ERASED_REASON = 'this message was erased with its session';

/** Returns the test of whether a message of the post was erased: under one of `sessionIds`, or as a copy in any session. */
export function erasureTest(catalog: Catalog, post: Post, sessionIds: string[]): (message: PostedMessage) => boolean {
  const erasedHere = erasedHashesOf(catalog, sessionIds);
  const erasedAnywhere = mayBeCopied(post.format) ? allErasedHashes(catalog) : undefined;

  const wasErasedHere = (message: PostedMessage): boolean =>
    !erasedHere.isEmpty && post.matcher.matches(message, (hash) => erasedHere.has(messageHash(hash, message.id)));

  const isCopyOfErased = (message: PostedMessage): boolean => {
    const { id, timestamp } = message;
    if (!erasedAnywhere || erasedAnywhere.isEmpty || !timestamp) return false;
    return digestsOf(message).some((hash) => erasedAnywhere.has(copyHash(hash, id, timestamp)));
  };

  // A later version may read more messages out of the same records, such as the answer inside a tool's result. So a
  // message also counts as erased if it comes before an erased one in the agent's file, and was said no later.
  let lastErased = { line: 0, timestamp: '' };
  if (!erasedHere.isEmpty && mayBeCopied(post.format)) {
    for (const message of post.buffer)
      if (message.timestamp && wasErasedHere(message))
        lastErased = { line: message.line, timestamp: message.timestamp };
  }
  const precedesErased = ({ line, timestamp }: PostedMessage): boolean =>
    Boolean(timestamp && line <= lastErased.line && timestamp <= lastErased.timestamp);

  return (message) => precedesErased(message) || wasErasedHere(message) || isCopyOfErased(message);
}

interface ErasePostDependencies {
  store: Pick<MemoryStore, 'draft' | 'commit'>;
  knownSecrets: Pick<KnownSecrets, 'add' | 'blank'>;
}

/** Records the messages of a post as erased, because its session was erased while the post was being read. */
export function erasePost({ store, knownSecrets }: ErasePostDependencies, { buffer, format }: Post, id: string): void {
  knownSecrets.add(buffer.secrets);
  function* messages(): Iterable<ErasedMessage> {
    for (const message of buffer) {
      buffer.skip(message.line, ERASED_REASON);
      const text = knownSecrets.blank(message.text);
      const original = message.original ?? message.text;
      const outline = text === original ? null : outlineOf(original);
      yield { id: message.id, timestamp: message.timestamp, digest: digestOf({ ...message, text }), outline };
    }
  }
  const draft = store.draft();
  draftSessionTombstone(draft, { id, format }, messages());
  store.commit(draft.edits(), { cause: 'erase' });
}
