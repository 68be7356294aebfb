import type { Catalog } from '../notes/catalog.js';
import { isSuggestion } from '../notes/note.js';
import { normalizeRemote } from '../projects/git.js';
import { plural } from '../text/strings.js';
import type { ErrorCode } from '../util/errors.js';
import type { SyncTotals } from './sync-run.js';

/** How a sync with one remote went. */
export interface Report extends SyncTotals {
  /** The team's project, or null for personal sync. */
  project: string | null;
  /** Without credentials. */
  remote: string;
  at: string;
  error: { code: ErrorCode; message: string; hint: string } | null;
}

export const titleOf = ({ project, remote }: Pick<Report, 'project' | 'remote'>): string =>
  `${project === null ? 'Personal sync' : `Team sync of ${project}`} with ${remote}`;

export const warningsIn = (report: Report): string[] => [
  ...(report.error ? [`${titleOf(report)} failed at ${report.at}. ${report.error.message}`] : []),
  ...report.warnings.map((warning) => `Sync: ${warning}`),
];

/** Warns of a team that uses the same repository as personal sync, since it can read the personal branch too. */
export function exposureWarnings(channels: Pick<Report, 'project' | 'remote'>[]): string[] {
  const personal = channels.find(({ project }) => project === null);
  return channels
    .filter(
      ({ project, remote }) =>
        project !== null && personal && normalizeRemote(remote) === normalizeRemote(personal.remote),
    )
    .map(({ project }) => `The team of ${project} uses your personal remote, and can read all your notes there.`);
}

export function reviewWarnings(catalog: Catalog): string[] {
  const pending = catalog.pendingNotes().filter((note) => !isSuggestion(note));
  const conflicts = pending.filter((note) => note.conflictsWith).length;
  const detail = conflicts > 0 ? `, with ${plural(conflicts, 'sync conflict')}` : '';
  const notes = `${plural(pending.length, 'note waits', 'notes wait')} for review${detail}. Run "dreamd review".`;
  const pages = catalog
    .pages()
    .filter(({ path }) => /\.conflict-\w{6}\.md$/.test(path))
    .map(({ path }) => `memory/${path} is a second version of a page. Take what you need from it, then delete it.`);
  return pending.length > 0 ? [notes, ...pages] : pages;
}
