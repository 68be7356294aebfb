import type { OutputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import type { Home } from '../config/home.js';
import { clip, plural } from '../text/strings.js';

type Status = OutputOf<'status.get'>;
type Repeats = Status['repeats'];
type Counts = Omit<Repeats['weeks'][number], 'week'>;

const NOTES_SHOWN = 3;

const totalOf = ({ served, unserved, unknown }: Counts): number => served + unserved + unknown;

function causesOf({ served, unserved }: Counts): string {
  const causes = [served > 0 && `${served} though served`, unserved > 0 && `${unserved} not served`].filter(Boolean);
  return causes.length > 0 ? ` (${causes.join(', ')})` : '';
}

function repeatLines({ weeks, memories }: Repeats): string[] {
  const first = weeks.findIndex((week) => totalOf(week) > 0);
  if (first === -1) return [`Repeated:  nothing that memory held, in ${weeks.length} weeks`];
  return [
    'Repeated:  what you said again, though memory held it',
    ...weeks.slice(first).map((week) => `  week of ${week.week}: ${totalOf(week)}${causesOf(week)}`),
    ...memories
      .slice(0, NOTES_SHOWN)
      .map((note) => `  ${note.id}, ${plural(totalOf(note), 'time')}${causesOf(note)}: ${clip(note.text, 70)}`),
  ];
}

export function statusLines(status: Status, { url, pid }: Pick<Client, 'url' | 'pid'>, home: Home): string[] {
  const { version, engine, sessions, backlog, memories, review, repeats, dream, spend, embeddings, warnings } = status;
  const lines = [
    `dreamd ${version} at ${url} (pid ${pid}), engine: ${engine}`,
    `Home:      ${home.root}`,
    `Memories:  ${memories}`,
    `Sessions:  ${sessions.total} (${sessions.waiting} waiting, ${sessions.failed} failed)`,
  ];
  if (backlog.sessions > 0) {
    const obstacle = backlog.heldUpBy ? `. ${backlog.heldUpBy}` : '';
    lines.push(`Backlog:   ${plural(backlog.sessions, 'past session')} for the model${obstacle}`);
  }
  if (review.suggestions + review.pairs > 0) {
    const waiting = `${plural(review.suggestions, 'suggestion')}, ${plural(review.pairs, 'doubtful pair')}`;
    lines.push(`Review:    ${waiting}: run "dreamd review"`);
  }
  if (engine === 'model') lines.push(`Tokens:    ${spend.tokensToday} of ${spend.dailyTokens} today`);
  // A daemon of an earlier version reports neither `embeddings` nor `repeats`.
  if (embeddings?.model) {
    const progress = embeddings.progress ?? `${embeddings.indexed} texts indexed, ${embeddings.waiting} waiting`;
    lines.push(`Meaning:   ${embeddings.model}, ${progress}`);
  }
  const running = dream.running ? 'one is running; ' : '';
  lines.push(`Dreams:    ${running}last ${dream.last ?? 'never'}, next ${dream.next ?? 'not scheduled'}`);
  if (repeats) lines.push(...repeatLines(repeats));
  return [...lines, ...warnings.map((warning) => `Warning:   ${warning}`)];
}
