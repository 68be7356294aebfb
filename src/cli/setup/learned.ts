import type { Client } from '../../client/client.js';
import { clip, plural } from '../../text/strings.js';
import { groupBy } from '../../util/collections.js';
import { listAll, type Memory } from '../memory-text.js';

const PLACES_SHOWN = 3;
const NOTES_SHOWN = 6;

const sessionsOf = ({ evidence }: Memory): number => new Set(evidence.map(({ session }) => session)).size;

/** The person's notes come before observations, and then those that came up in the most sessions. */
const byImportance = (a: Memory, b: Memory): number =>
  Number(a.author === 'agent') - Number(b.author === 'agent') || sessionsOf(b) - sessionsOf(a);

/** What memory holds now, with a few notes of the projects that have most. */
export async function learnedLines(client: Client): Promise<string[]> {
  const notes = (await listAll(client, {})).filter(({ state }) => state !== 'pending');
  const { total: waiting } = await client.call('review.list', { limit: 1 });
  const lessons = notes.filter(({ author }) => author === 'agent').length;
  const places = [...groupBy(notes, ({ project }) => project)].sort(([, a], [, b]) => b.length - a.length);
  return [
    notes.length > 0
      ? `dreamd knows ${plural(notes.length - lessons, 'thing')} from you, and ${plural(lessons, 'observation')} of your agents.`
      : 'dreamd has no notes yet. It learns from each session from now on.',
    ...places.slice(0, PLACES_SHOWN).flatMap(([project, own]) => [
      '',
      `${project ?? 'Everywhere'} (${plural(own.length, 'note')})`,
      ...own
        .toSorted(byImportance)
        .slice(0, NOTES_SHOWN)
        .map(({ body }) => `  - ${clip(body, 160)}`),
    ]),
    ...(places.length > PLACES_SHOWN
      ? ['', `And more in ${plural(places.length - PLACES_SHOWN, 'other project')}.`]
      : []),
    '',
    ...(waiting > 0
      ? [`dreamd review    ${plural(waiting, 'note waits', 'notes wait')} for your word, one key each`]
      : []),
    'dreamd context   what the next session in this folder starts with',
    'dreamd ui        see where each note came from, and correct it',
  ];
}
