import { posix } from 'node:path';
import { clip, linkTarget, percentDecode } from '../text/strings.js';
import { digest } from '../util/ids.js';
import { asText } from '../util/json.js';
import { readFrontMatter, writeFrontMatter } from './front-matter.js';
import { type Place, type Scope, scopeFolder, scopeOf } from './layout.js';
import type { Note } from './note.js';

export interface Page extends Scope {
  id: string;
  path: string;
  title: string;
  body: string;
  handWritten: boolean;
}

/** Throws `BrokenFile`. */
export function parsePage(content: string, path: string, place: Place): Page {
  const { fields, body } = readFrontMatter(content);
  return {
    ...scopeOf(place),
    id: `${place.name}-${digest(scopeFolder(place), 8)}`,
    path,
    title: asText(fields.title) ?? /^# (.+)/m.exec(body)?.[1] ?? place.name,
    body,
    handWritten: fields.seal !== `s${digest(body, 8)}`,
  };
}

export const renderPage = (body: string): string => writeFrontMatter({ seal: `s${digest(body, 8)}` }, body);

export const relativeLink = (from: string, to: string): string => linkTarget(posix.relative(posix.dirname(from), to));

/** Escapes all that Markdown would read as a link. */
export const withoutLinks = (text: string): string => text.replace(/\]\(|\[\[/g, '\\$&');

/** A note's line on a topic page: its words, and a link down to the note. */
export const pageLine = (page: string, note: Note): string =>
  `- ${withoutLinks(clip(note.body, 240))} ([${note.saidAt.slice(0, 10)}](${relativeLink(page, note.path)}))`;

const LINK =
  /(?<![\\!])\[([^\]\n]{0,300})\]\((?![a-z][\w+.-]*:|\/)([^)\s#]{1,1000}\.md)(?:#[^)\s]*)?\)|(?<!\\)\[\[([^\]\n|]{1,300})(?:\|([^\]\n]{0,300}))?\]\]/g;

export interface Link {
  text: string;
  label: string;
  /** The paths that it may mean. `[[name]]` is a page, or else a note. */
  targets: string[];
}

/** The links in a file's text that stay within its scope's notes and wiki, or lead to another scope's. */
export function linksIn(text: string, path: string): Link[] {
  const folder = path.replace(/\/(?:notes|wiki)\/.*$/, '');
  return [...text.matchAll(LINK)].flatMap(([whole, label = '', href, name, alias]): Link[] => {
    if (name)
      return [
        { text: whole, label: alias ?? name, targets: [`${folder}/wiki/${name}.md`, `${folder}/notes/${name}.md`] },
      ];
    const target = posix.join(posix.dirname(path), percentDecode(href ?? ''));
    return /^(?:user|projects)\/(?:.*\/)?(?:notes|wiki)\//.test(target)
      ? [{ text: whole, label, targets: [target] }]
      : [];
  });
}
