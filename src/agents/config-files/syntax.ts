import type { JsonObject } from '../../util/json.js';

export type KeyPath = (string | number)[];

/** Edits one kind of settings file as text, so that its comments and layout survive. */
export interface Syntax {
  /** Throws on a file that is not valid. */
  parse(text: string): JsonObject;
  set(text: string, at: KeyPath, value: unknown): string;
  remove(text: string, at: KeyPath): string;
}

export const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
