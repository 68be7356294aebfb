import { readFrontMatter } from '../notes/front-matter.js';
import { descriptionOf, type Note, nameOf } from '../notes/note.js';
import { redact } from '../text/redact.js';

export const holdsSecret = (text: string): boolean => redact(text) !== text;

/**
 * Ignores the lines of front matter that dreamd generates, since they cause false alarms: ids and hashes look like keys,
 * and so may a name or description that was clipped from the body.
 */
export function fileHoldsSecret(content: string, note: Note | undefined): boolean {
  if (!holdsSecret(content)) return false;
  // A label is ignored only if it still matches the body. After a hand edit it may hold a secret that the body lost.
  const { fields } = readFrontMatter(content);
  const derived = [
    note?.name === null && fields.name === nameOf(note) && 'name',
    note?.description === null && fields.description === descriptionOf(note) && 'description',
  ].filter(Boolean);
  const generatedLines = new RegExp(
    `^(?:${['seal', ' +(?:- )?(?:session|message)', ...derived].join('|')}): .*$`,
    'gm',
  );
  return holdsSecret(content.replace(/^---\n[\s\S]*?\n---\n/, (block) => block.replace(generatedLines, '')));
}

export const secretWarning = (path: string): string =>
  `memory/${path} was not sent: it seems to hold a secret or <private> text. Take that out, then sync again.`;
