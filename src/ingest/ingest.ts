import type { Projects } from '../projects/projects.js';
import type { Database } from '../storage/database.js';
import type { Skipped } from '../storage/messages/types.js';
import { findSession } from '../storage/sessions/sessions.js';
import type { BulkWork } from '../util/bulk-work.js';
import { DreamdError } from '../util/errors.js';
import type { Bytes } from './decode.js';
import { erasePost } from './erased.js';
import type { SessionFacts } from './formats/format.js';
import { MessageBuffer } from './message-buffer.js';
import { type ParseOptions, parseTranscript } from './parse.js';
import { createPost, type Post } from './post.js';
import type { Posts } from './posts.js';
import { deriveSessionId, type SessionName } from './session-id.js';
import { type StoreDependencies, type StoreOptions, storePost } from './store-post.js';

export interface IngestDependencies extends StoreDependencies {
  projects: Projects;
  tempFolder: string;
  posts: Posts;
  bulkWork: BulkWork;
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

export interface IngestOptions extends Pick<ParseOptions, 'format' | 'resumes' | 'isLocal'>, StoreOptions {
  /** Sees what the transcript says of its session before anything is stored, and may refuse it by throwing. */
  screen?: (facts: SessionFacts) => void;
}

/** A longer transcript counts as bulk work. */
const BULK_CHARS = 2 ** 20;

function assertHasMessages(db: Database, { buffer, facts, format }: Post): void {
  const endsKnownSession = facts.ended && facts.session !== undefined && findSession(db, facts.session);
  if (buffer.hasMessages || endsKnownSession) return;
  const cause = buffer.skipped[0] ? ` Line ${buffer.skipped[0].line}: ${buffer.skipped[0].reason}.` : '';
  throw new DreamdError(
    'no_messages',
    `The ${format} transcript holds no messages.${cause}`,
    'Post it once it has some.',
  );
}

function nameSession({ db, store }: IngestDependencies, post: Post): SessionName {
  const { session } = post.facts;
  if (session !== undefined) return { id: session, aliases: [session] };
  return deriveSessionId(db, store.catalog, post.findProject(), post.buffer, post.matcher);
}

function resultOf(db: Database, post: Post, session: string, added: number): IngestResult {
  const { project, total } = findSession(db, session) ?? { project: post.findProject(), total: 0 };
  const { format, buffer } = post;
  const { skipped, skippedCount } = buffer;
  return { session, project, format, added, total, skipped, skippedCount, unknown: Object.fromEntries(buffer.unknown) };
}

/** Parses, redacts and stores one transcript. What the caller says in `given` wins over what the file says. */
export async function ingest(
  dependencies: IngestDependencies,
  body: Bytes,
  given: SessionFacts,
  options: IngestOptions = {},
): Promise<IngestResult> {
  const { db, projects, posts, tempFolder, bulkWork } = dependencies;
  const buffer = new MessageBuffer(tempFolder, given.hasNoPerson ?? false);
  let endBulkWork: (() => void) | undefined;
  const onProgress = (charsRead: number): void => {
    if (charsRead > BULK_CHARS) endBulkWork ??= bulkWork.begin();
  };
  try {
    return await posts.track(async (erasedMeanwhile) => {
      const format = await parseTranscript(body, { ...options, tempFolder, onProgress }, buffer);
      options.screen?.({ ...buffer.facts, ...given });
      const post = createPost(projects, buffer, given, format);
      assertHasMessages(db, post);
      const name = nameSession(dependencies, post);
      return posts.exclusively(name.id, async () => {
        if (erasedMeanwhile.has(name.id)) {
          erasePost(dependencies, post, name.id);
          return resultOf(db, post, name.id, 0);
        }
        const added = await storePost(dependencies, post, name, options);
        return resultOf(db, post, name.id, added);
      });
    });
  } finally {
    endBulkWork?.();
    buffer.discard();
  }
}
