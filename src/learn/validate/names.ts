import type { Database } from '../../storage/database.js';
import { firstMention, isMentioned } from '../../storage/messages/validation.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { lastResult } from '../../util/collections.js';

// A command, a path or an address is what an agent would act on, so a model may not make one up.

const NAME =
  /`([^`]+)`|((?:[a-z][\w+.-]{0,20}:\/\/|(?<![\p{L}\p{N}_.)>/])~?\.{0,2}\/)[\w./:@%~<>{}*-]*[\w>}*]|--[a-z][\w-]+|[\w<{-][\w/<>{}*-]{2,200}(?:\.[a-z]\w+)+)/giu;
const PLACEHOLDER = /<[^<>]{1,40}>|\{[^{}]{1,40}\}|\$[A-Z_]+|\*+|\.{3}|…|\(\)$|\b[NX]{1,4}\b/;
const ADDRESS = /:\/\/(?!localhost|127\.)/;
const COMMAND =
  /^(?:sudo|curl|wget|rm|sh|bash|eval|chmod|ssh|scp|git|gh|npm|npx|pnpm|yarn|pip3?|python3?|node|docker|export|echo) |(?:^| )--?[a-z]| (?:\||&&|>) /;

/** The commands, paths and addresses in a text. "Node.js" counts as "Node", and not as a file. */
export const namesIn = (text: string): string[] =>
  [...text.matchAll(NAME)].map(([, code, name = '']) => code ?? name.replace(/^([A-Z][a-z]+)\.js$/, '$1'));

/** What is left of a name around its placeholders. Mere punctuation names nothing. */
const piecesOf = (name: string): string[] =>
  name
    .split(PLACEHOLDER)
    .map((piece) => piece.replace(/^[\s"'/]+|[\s"'/]+$/g, '').replace(/[A-Z]/g, (letter) => letter.toLowerCase()))
    .filter((piece) => /[\p{L}\p{N}]{2}/u.test(piece));

const inLowerCase = lastResult((text: string) => text.toLowerCase());

/** The first of these names that a text does not hold. */
export function missingFrom(text: string, names: string[]): string | undefined {
  const known = inLowerCase(text);
  return names.find((name) => !piecesOf(name).every((piece) => known.includes(piece.toLowerCase())));
}

/** Whether a piece of a name occurs in a session, in a message that can vouch for that kind of name. */
function isVouchedFor(db: Database, session: Session, name: string, piece: string): boolean {
  // An agent that was misled repeats the address that misled it, so the first to name one must not be a tool.
  if (ADDRESS.test(name))
    return isMentioned(db, session, piece, 'person') || firstMention(db, session, piece)?.isToolOutput === 0;
  return isMentioned(db, session, piece, COMMAND.test(name) ? 'personOrAgent' : 'anyone');
}

/**
 * The first of these names that the sessions do not vouch for. A path may come from anywhere in them. A command must
 * be one that the person or the agent gave, and not one that only a tool's output suggests.
 */
export const unsourced = (db: Database, sessions: Session[], names: string[]): string | undefined =>
  names.find(
    (name) => !piecesOf(name).every((piece) => sessions.some((session) => isVouchedFor(db, session, name, piece))),
  );

/** A program with a subcommand or two, such as "npm run build", carries nothing that a stranger chose. */
const BARE_COMMAND = /^\S+(?: run)?(?: [a-z:-]+)?$/;

/** Whether tool output spelled out one of these commands before the person or the agent gave it. */
export const dictated = (db: Database, sessions: Session[], names: string[]): boolean =>
  names
    .filter((name) => /\s|^\.{0,2}\/.*\.sh$/.test(name) && !(BARE_COMMAND.test(name) && !name.includes('/')))
    .some((name) =>
      sessions.some((session) => piecesOf(name).every((piece) => firstMention(db, session, piece)?.isToolOutput === 1)),
    );
