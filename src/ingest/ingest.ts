import {
  copyMark,
  draftMarks,
  type ErasedMessage,
  marksOfAllSessions,
  marksOfSessions,
  mayBeCopied,
  messageMark,
} from '../notes/erased-messages.js';
import { scopeFolder } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import type { Database } from '../storage/database.js';
import type { IncomingMessage, Skipped } from '../storage/message.js';
import { addMessages, digestOf, type NewMessage } from '../storage/messages/insert.js';
import { DRIVEN_BY, findSession, type NewSession, type Session, saveSession } from '../storage/sessions.js';
import { DreamdError } from '../util/errors.js';
import { type Clock, iso, yieldToEventLoop } from '../util/time.js';
import type { Bytes } from './decode.js';
import type { SessionFacts } from './formats/format.js';
import { digestsOf, Identities, outlineOf, type PostedMessage, secondId } from './identity.js';
import type { KnownSecrets } from './known-secrets.js';
import { blankStored } from './late-secrets.js';
import { MessageBuffer } from './message-buffer.js';
import { type ParseOptions, parseTranscript } from './parse.js';
import type { Posts } from './posts.js';
import { deriveSessionId, type SessionName } from './session-id.js';

export interface IngestParts {
  db: Database;
  store: MemoryStore;
  projects: Projects;
  clock: Clock;
  tempFolder: string;
  posts: Posts;
  knownSecrets: KnownSecrets;
  /** Runs in the transaction that stores the messages, so that none is ever stored without its job. */
  onStored(session: Session, added: IncomingMessage[], ended: boolean, isHistory?: boolean): void;
  /** Makes ready what `onStored` needs, so that no batch of a long post waits for it. */
  warmUp(): Promise<void>;
}

export interface IngestResult {
  session: string;
  project: string | null;
  format: string;
  added: number;
  total: number;
  skipped: Skipped[];
  skippedCount: number;
  unknown: Record<string, number>;
}

export interface IngestOptions extends ParseOptions {
  /** Sees what the transcript says of its session before anything is stored, and may refuse it by throwing. */
  screen?: (facts: SessionFacts) => void;
  /** Old history, which rules read even when a model is set. */
  isHistory?: boolean | undefined;
  /** Secrets that earlier turns of the conversation named, which the body does not hold. */
  secrets?: ReadonlySet<string>;
}

/** A transcript that has been read, and is yet to be stored. */
interface Post {
  spool: MessageBuffer;
  identities: Identities;
  format: string;
  /** What the caller and the file say, and of these two the one that says where the session ran. */
  facts: SessionFacts;
  place: SessionFacts;
  /** Records the project, if it is new. */
  findProject(): string | null;
}

const ERASED = 'this message was erased with its session';

function postOf({ projects }: IngestParts, spool: MessageBuffer, given: SessionFacts, format: string): Post {
  const facts = { ...spool.facts, ...given };
  const place = given.project || given.cwd ? given : facts;
  const cwd =
    place.cwd ?? (facts.cwdHash ? projects.folderWithHash(facts.cwdHash, given.defaultCwd) : given.defaultCwd);
  const findProject = (): string | null => projects.register({ project: place.project, cwd, remote: place.remote });
  return { spool, identities: new Identities(spool), format, facts, place, findProject };
}

function describeSession(
  { db, projects }: IngestParts,
  { facts, place, format, findProject }: Post,
  id: string,
): NewSession {
  const known = findSession(db, id);
  // An agent may change folder within a session, so only a project given by name can be in conflict.
  if (known && place.project && projects.find({ project: place.project }) !== known.project) {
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
    project: known ? known.project : findProject(),
    subagent,
    agent: facts.agent ?? known?.agent ?? null,
    format,
    scripted: facts.drivenBy ? DRIVEN_BY[facts.drivenBy] : (known?.scripted ?? DRIVEN_BY.person),
    learn: (facts.extract ?? known?.learn ?? true) ? 1 : 0,
  };
}

function erasureTest(
  { store }: IngestParts,
  post: Post,
  { aliases }: SessionName,
): (message: PostedMessage) => boolean {
  const own = marksOfSessions(store.catalog, aliases);
  const all = mayBeCopied(post.format) ? marksOfAllSessions(store.catalog) : undefined;
  const isMarked = (message: PostedMessage): boolean =>
    !own.isEmpty && post.identities.matches(message, (hash) => own.has(messageMark(hash, message.id)));
  // A later version may read more messages out of the same records, such as the answer inside a tool's result. What
  // stands before an erased message in the agent's file, and was said no later, was erased with it.
  let last = { line: 0, timestamp: '' };
  if (!own.isEmpty && mayBeCopied(post.format))
    for (const message of post.spool)
      if (message.timestamp && isMarked(message)) last = { line: message.line, timestamp: message.timestamp };
  return (message) => {
    const { id, line, timestamp } = message;
    if ((timestamp && line <= last.line && timestamp <= last.timestamp) || isMarked(message)) return true;
    if (!all || all.isEmpty || !timestamp) return false;
    return digestsOf(message).some((hash) => all.has(copyMark(hash, id, timestamp)));
  };
}

/** Stores the messages that are new, and returns them. Call it inside a transaction. */
function addNew(parts: IngestParts, post: Post, session: Session, messages: PostedMessage[]): IncomingMessage[] {
  const { db, knownSecrets } = parts;
  const blanked = messages.map((message): PostedMessage & NewMessage => {
    const text = knownSecrets.blank(message.text);
    if (text === message.text && message.original === undefined) return message;
    const original = message.original ?? message.text;
    return { ...message, text, original, outline: outlineOf(original) };
  });
  const added = addMessages(db, session, blanked, iso(parts.clock()), (message) => {
    if (post.identities.isStored(db, session, message)) return undefined;
    // Agents' ids are not always unique. In dreamd's own form, the caller vouches for them.
    if (post.format !== 'dreamd') return secondId(message);
    post.spool.skip(message.line, `a message with id "${message.id}" is already stored, with other text`);
    return undefined;
  });
  return added.map(({ original: _, ...message }) => message);
}

/** Returns how many messages were new. */
async function storePost(parts: IngestParts, post: Post, name: SessionName, options: IngestOptions): Promise<number> {
  const { db, clock } = parts;
  const { spool, facts } = post;
  const description = describeSession(parts, post, name.id);
  const secrets = parts.knownSecrets.add(new Set([...spool.secrets, ...(options.secrets ?? [])]));
  const known = secrets.length > 0 && findSession(db, name.id);
  if (known) blankStored(parts.store, known, secrets);

  const isErased = erasureTest(parts, post, name);
  const batches = spool.batches();
  let count = 0;
  for (const load of batches) {
    db.transaction(() => {
      const session = saveSession(db, description, iso(clock()));
      const wanted = load().filter((message) => {
        if (!isErased(message)) return true;
        spool.skip(message.line, ERASED);
        return false;
      });
      const added = addNew(parts, post, session, wanted);
      count += added.length;
      parts.onStored(session, added, Boolean(facts.ended) && load === batches.at(-1), options.isHistory);
    });
    await yieldToEventLoop();
  }
  return count;
}

/** The session was erased while this post was on its way, so its messages count as erased too. */
function erasePost({ store, knownSecrets }: IngestParts, { spool, format }: Post, id: string): void {
  knownSecrets.add(spool.secrets);
  function* messages(): Iterable<ErasedMessage> {
    for (const message of spool) {
      spool.skip(message.line, ERASED);
      const [text, original] = [knownSecrets.blank(message.text), message.original ?? message.text];
      const outline = text === original ? null : outlineOf(original);
      yield { id: message.id, timestamp: message.timestamp, digest: digestOf({ ...message, text }), outline };
    }
  }
  const draft = store.draft();
  draftMarks(draft, { id, format }, messages());
  store.commit(draft.edits(), { cause: 'erase' });
}

function assertHasMessages({ db }: IngestParts, { spool, facts, format }: Post): void {
  const endsKnownSession = facts.ended && facts.session !== undefined && findSession(db, facts.session);
  if (spool.hasMessages || endsKnownSession) return;
  const cause = spool.skipped[0] ? ` Line ${spool.skipped[0].line}: ${spool.skipped[0].reason}.` : '';
  throw new DreamdError(
    'no_messages',
    `The ${format} transcript holds no messages.${cause}`,
    'Post it once it has some.',
  );
}

/** Parses, redacts and stores one transcript. What the caller says in `given` wins over what the file says. */
export function ingest(
  parts: IngestParts,
  body: Bytes,
  given: SessionFacts,
  options: IngestOptions = {},
): Promise<IngestResult> {
  const { db, store, posts, tempFolder } = parts;
  const spool = new MessageBuffer(tempFolder, given.hasNoPerson ?? false);
  const result = posts.track(async (erasedMeanwhile) => {
    const format = await parseTranscript(body, { ...options, tempFolder }, spool);
    if (spool.isLong) await parts.warmUp();
    options.screen?.({ ...spool.facts, ...given });
    const post = postOf(parts, spool, given, format);
    assertHasMessages(parts, post);
    const { session: named } = post.facts;
    const name =
      named === undefined
        ? deriveSessionId(db, store.catalog, post.findProject(), spool, post.identities)
        : { id: named, aliases: [named] };
    return posts.inTurn(name.id, async (): Promise<IngestResult> => {
      let added = 0;
      if (erasedMeanwhile.has(name.id)) erasePost(parts, post, name.id);
      else added = await storePost(parts, post, name, options);
      const { project, total } = findSession(db, name.id) ?? { project: post.findProject(), total: 0 };
      const { skipped, skippedCount, unknown } = spool;
      return {
        session: name.id,
        project,
        format,
        added,
        total,
        skipped,
        skippedCount,
        unknown: Object.fromEntries(unknown),
      };
    });
  });
  return result.finally(() => spool.discard());
}
