import { posix } from 'node:path';
import { noteLine, notesView } from '../../engines/model/views.js';
import { sameScope } from '../../memory/layout.js';
import { descriptionOf } from '../../memory/note.js';
import { readSummary } from '../../memory/summary-file.js';
import { clip } from '../../text/strings.js';
import type { Session } from '../../transcripts/store.js';
import type { Desk } from './desk.js';

const INDEX_BYTES = 16_000;
const NEWEST_SESSIONS = 12;

function sessionLines(desk: Desk): string[] {
  const { store, dream } = desk.work;
  const sql = 'SELECT * FROM sessions WHERE project IS ? ORDER BY lastSaidAt DESC';
  const sessions = store.db.all<Session>(sql, desk.scope.project).filter((session) => desk.mayRead(session));
  return sessions.slice(0, dream.sessions?.length ?? NEWEST_SESSIONS).map((session) => {
    const first = store.db.value<number>(
      "SELECT min(pk) FROM messages WHERE session = ? AND origin = 'human'",
      session.pk,
    );
    const summary = readSummary(store, session).map(({ label, text }) => `${label}: ${text}`);
    const start = first ? `, from message ${first}` : '';
    return `- ${session.lastSaidAt?.slice(0, 10)}, ${session.total} messages${start}. ${clip(summary.join(' '), 400)}`;
  });
}

/** What a model is told before the first phase. */
export function briefing(desk: Desk): string {
  const { work, scope, checkout } = desk;
  const sessions = sessionLines(desk).join('\n');
  const pages = work.pages
    .filter((page) => sameScope(page, scope))
    .map(({ path, title }) => `- ${posix.basename(path, '.md')}: ${title}`);
  const { instructions } = work.dream;
  return [
    `Today is ${work.draft.now.slice(0, 10)}. This is the memory of ${scope.project === null ? 'the person, across projects' : 'one project'}.`,
    checkout.exists ? 'Its repository can be read.' : 'There is no repository to read.',
    notesView(desk.notes(), `${instructions ?? ''}\n${sessions}`, INDEX_BYTES, (note) =>
      noteLine(note, descriptionOf(note)),
    ),
    `<pages>\n${pages.join('\n')}\n</pages>`,
    `<sessions>\n${sessions}\n</sessions>`,
    ...(instructions ? [`The person's instructions for this dream:\n${instructions}`] : []),
  ].join('\n\n');
}
