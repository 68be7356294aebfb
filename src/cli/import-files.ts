import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isOpencodeDatabase, opencodeSessionIds } from '../ingest/formats/opencode-database.js';
import { DreamdError } from '../util/errors.js';
import { isLinkToEnter } from '../util/paths.js';

export interface ImportFile {
  path: string;
  /**
   * A `stream` is a pipe, which the daemon cannot open, so it is uploaded. A `working file` or `broken link` is
   * skipped.
   */
  kind: 'transcript' | 'memory' | 'stream' | 'working file' | 'broken link';
  /** For opencode's database: the session to read from it. */
  session?: string;
  /** It was named on the command line, so it is an error if it cannot be read. */
  isNamed: boolean;
}

const TRANSCRIPT = /(?:\.(?:jsonl?|ndjson)(?:\.(?:gz|zst))?|\.aider\.chat\.history\.md)$/i;
const MEMORY = /[/\\]memor(?:y|ies)[/\\].*\.md$/;
/** The intermediate files from which Codex builds its MEMORY.md. */
const WORKING_FILE = /[/\\]memories[/\\](?:raw_memories\.md|rollout_summaries[/\\]|skills[/\\])/;
/** A path such as /dev/stdin, which would name another file in the daemon's process. */
const DESCRIPTOR_PATH = /^\/(?:dev|proc)\/(?!shm)/;
const NEVER_HISTORY = new Set(['node_modules', '.git', 'plugins', 'tool-results']);

function kindOf(path: string): ImportFile['kind'] | undefined {
  if (TRANSCRIPT.test(path) || isOpencodeDatabase(path)) return 'transcript';
  if (WORKING_FILE.test(path)) return 'working file';
  return MEMORY.test(path) ? 'memory' : undefined;
}

/** Links in the paths are not resolved, since a file's project is inferred from its path. */
function filesUnder(root: string, folder: string): ImportFile[] {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry): ImportFile | ImportFile[] => {
      const path = join(folder, entry.name);
      if (NEVER_HISTORY.has(entry.name)) return [];
      if (entry.isSymbolicLink() && !existsSync(path)) return { path, kind: 'broken link', isNamed: false };
      const target = entry.isSymbolicLink() ? statSync(path) : entry;
      if (target.isDirectory())
        return entry.isDirectory() || isLinkToEnter(root, folder, entry.name) ? filesUnder(root, path) : [];
      const kind = target.isFile() && kindOf(path);
      return kind ? { path, kind, isNamed: false } : [];
    });
}

/** Links may lead to one transcript twice. A memory file that two projects share is copied for each. */
function withoutRepeats(files: ImportFile[]): ImportFile[] {
  const seen = new Set<string>();
  return files.filter(({ path, kind }) => {
    const identity = kind === 'transcript' ? realpathSync(path) : path;
    if (seen.has(identity)) return false;
    seen.add(identity);
    return true;
  });
}

function filesAt(given: string): ImportFile[] {
  const path = resolve(given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats)
    throw new DreamdError(
      'not_found',
      `There is no file or folder ${given}.`,
      'Name a transcript, or a folder of them.',
    );
  if (stats.isFile() && !DESCRIPTOR_PATH.test(path)) {
    const isMemory = kindOf(path) === 'memory' || basename(path) === 'MEMORY.md';
    return [{ path, kind: isMemory ? 'memory' : 'transcript', isNamed: true }];
  }
  if (!stats.isDirectory()) return [{ path, kind: 'stream', isNamed: true }];
  const files = withoutRepeats(filesUnder(path, path));
  if (files.length > 0) return files;
  throw new DreamdError(
    'not_found',
    `${given} holds no transcripts or memory files.`,
    'Transcripts end in .json or .jsonl, with .gz or .zst if compressed.',
  );
}

/** A database counts as one transcript for each of its sessions, of which some may be empty or excluded. */
export const filesToImport = (given: string): ImportFile[] =>
  filesAt(given).flatMap((file) =>
    file.kind === 'transcript' && isOpencodeDatabase(file.path)
      ? opencodeSessionIds(file.path).map((session) => ({ ...file, session, isNamed: false }))
      : file,
  );
