import { existsSync, linkSync, symlinkSync } from 'node:fs';
import { messageOf } from '../../util/errors.js';
import { plainLines, readText } from '../../util/files.js';
import { asObject, type JsonObject } from '../../util/json.js';
import { setupFailure } from '../failure.js';

// Codex and Gemini CLI have no switch that turns off the user's instruction file. So each call gets a new home for
// the agent, which holds dreamd's settings for it and links to the user's sign-in.

/** A link, not a copy, so that a token that the program renews reaches the user's own file. */
export function linkIfPresent(original: string, link: string): void {
  // On Windows, making a symbolic link takes a privilege.
  if (existsSync(original)) (process.platform === 'win32' ? linkSync : symlinkSync)(original, link);
}

/** The user's own settings for an agent. Empty if there is no such file. */
export function readAgentSettings(path: string, parse: (text: string) => unknown): JsonObject {
  try {
    return asObject(parse(plainLines(readText(path) ?? '')));
  } catch (error) {
    // Only the first line, since a parser goes on to quote the file, which may hold a key.
    throw setupFailure(`Cannot read ${path}: ${messageOf(error).split('\n')[0]}`);
  }
}
