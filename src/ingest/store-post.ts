import { scopeFolder } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import type { Database } from '../storage/database.js';
import { addMessages, type NewMessage } from '../storage/messages/insert.js';
import type { IncomingMessage } from '../storage/messages/types.js';
import { DRIVEN_BY, findSession, type NewSession, type Session, saveSession } from '../storage/sessions/sessions.js';
import { DreamdError } from '../util/errors.js';
import { type Clock, iso, yieldToEventLoop } from '../util/time.js';
import { ERASED_REASON, erasureTest } from './erased.js';
import { alternateId, outlineOf, type PostedMessage } from './identity.js';
import type { KnownSecrets } from './known-secrets.js';
import { blankStored } from './late-secrets.js';
import type { Post } from './post.js';
import type { SessionName } from './session-id.js';

export interface StoreDependencies {
  db: Database;
  store: MemoryStore;
  projects: Pick<Projects, 'find'>;
  clock: Clock;
  knownSecrets: KnownSecrets;
  /** Runs in the transaction that stores the messages, so that none is ever stored without its job. */
  onStored(session: Session, added: IncomingMessage[], ended: boolean, isHistory?: boolean): void;
}

export interface StoreOptions {
  /** Old history, which rules read even when a model is set. */
  isHistory?: boolean | undefined;
  /** Secrets that earlier turns of the conversation named, which the body does not hold. */
  secrets?: ReadonlySet<string>;
}

function describeSession({ db, projects }: StoreDependencies, post: Post, id: string): NewSession {
  const { facts, namedProject, format } = post;
  const known = findSession(db, id);
  // An agent may change folder within a session, so only a project given by name can be in conflict.
  if (known && namedProject && projects.find({ project: namedProject }) !== known.project) {
    throw new DreamdError(
      'conflict',
      `Session "${id}" already belongs to ${known.project ? `project "${known.project}"` : 'no project'}.`,
      'Session ids are unique across projects: post it under another `session`.',
    );
  }
  const subagent = known ? known.subagent : (facts.subagent ?? null);
  // Refuses a name that is too long for a folder, before anything is stored.
  scopeFolder({ project: null, subagent });
  return {
    id,
    project: known ? known.project : post.findProject(),
    subagent,
    agent: facts.agent ?? known?.agent ?? null,
    format,
    scripted: facts.drivenBy ? DRIVEN_BY[facts.drivenBy] : (known?.scripted ?? DRIVEN_BY.person),
    learn: (facts.extract ?? known?.learn ?? true) ? 1 : 0,
  };
}

/** Blanks the secrets that other texts have named. A message that any redaction has changed gets its outline. */
function withKnownSecretsBlanked(knownSecrets: KnownSecrets, message: PostedMessage): PostedMessage & NewMessage {
  const text = knownSecrets.blank(message.text);
  if (text === message.text && message.original === undefined) return message;
  const original = message.original ?? message.text;
  return { ...message, text, original, outline: outlineOf(original) };
}

/** Stores the messages that are new, and returns them. Call it inside a transaction. */
function addNew(
  { db, knownSecrets, clock }: StoreDependencies,
  post: Post,
  session: Session,
  messages: PostedMessage[],
): IncomingMessage[] {
  const onClash = (message: PostedMessage): string | undefined => {
    if (post.matcher.isStored(db, session, message)) return undefined;
    // Agents' ids are not always unique. In dreamd's own format, the caller must make them so.
    if (post.format !== 'dreamd') return alternateId(message);
    post.buffer.skip(message.line, `a message with id "${message.id}" is already stored, with other text`);
    return undefined;
  };
  const blanked = messages.map((message) => withKnownSecretsBlanked(knownSecrets, message));
  return addMessages(db, session, blanked, iso(clock()), onClash);
}

/** Stores a post, a batch to a transaction. Returns how many messages were new. */
export async function storePost(
  dependencies: StoreDependencies,
  post: Post,
  name: SessionName,
  options: StoreOptions,
): Promise<number> {
  const { db, store, knownSecrets, clock } = dependencies;
  const { buffer, facts } = post;
  const description = describeSession(dependencies, post, name.id);
  const newSecrets = knownSecrets.add(new Set([...buffer.secrets, ...(options.secrets ?? [])]));
  const existing = newSecrets.length > 0 && findSession(db, name.id);
  if (existing) blankStored(store, existing, newSecrets);

  const isErased = erasureTest(store.catalog, post, name.aliases);
  const storeBatch = (index: number): number => {
    const session = saveSession(db, description, iso(clock()));
    const wanted: PostedMessage[] = [];
    for (const message of buffer.batchAt(index)) {
      if (isErased(message)) buffer.skip(message.line, ERASED_REASON);
      else wanted.push(message);
    }
    const added = addNew(dependencies, post, session, wanted);
    const isLast = index === buffer.batchCount - 1;
    dependencies.onStored(session, added, Boolean(facts.ended) && isLast, options.isHistory);
    return added.length;
  };

  let count = 0;
  for (let index = 0; index < buffer.batchCount; index++) {
    count += db.transaction(() => storeBatch(index));
    // Other writes would otherwise wait for the whole of a long post.
    await yieldToEventLoop();
  }
  return count;
}
