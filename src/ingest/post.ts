import type { Projects } from '../projects/projects.js';
import type { SessionFacts } from './formats/format.js';
import { MessageMatcher } from './identity.js';
import type { MessageBuffer } from './message-buffer.js';

/** A transcript that has been read, and is yet to be stored. */
export interface Post {
  buffer: MessageBuffer;
  matcher: MessageMatcher;
  format: string;
  /** What the file says of its session, overridden by what the caller says. */
  facts: SessionFacts;
  /** The project, if it was given by name and not by a folder. */
  namedProject: string | undefined;
  /** Also registers the project, if it is new. */
  findProject(): string | null;
}

export function createPost(
  projects: Pick<Projects, 'folderWithHash' | 'register'>,
  buffer: MessageBuffer,
  given: SessionFacts,
  format: string,
): Post {
  const facts = { ...buffer.facts, ...given };
  // If the caller says where the session ran, nothing that the file says about that counts.
  const location = given.project || given.cwd ? given : facts;
  const { project, remote } = location;
  const cwd =
    location.cwd ?? (facts.cwdHash ? projects.folderWithHash(facts.cwdHash, given.defaultCwd) : given.defaultCwd);
  return {
    buffer,
    matcher: new MessageMatcher(buffer),
    format,
    facts,
    namedProject: project,
    findProject: () => projects.register({ project, cwd, remote }),
  };
}
