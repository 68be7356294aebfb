import { resolve } from 'node:path';
import { type Env, expandTilde, homeOf } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';
import { messageOf } from '../../util/errors.js';
import { plainLines, readText } from '../../util/files.js';
import { setupFailure } from '../failure.js';

/** The key in `model.apiKeyFile`, if that is set. It is read for each call, so that a new key needs no restart. */
export function keyFromFile(settings: Settings, env: Env): string | undefined {
  const name = settings['model.apiKeyFile'];
  if (name === null) return undefined;
  const path = resolve(homeOf(env).root, expandTilde(name, env));
  let text: string | null;
  try {
    text = readText(path);
  } catch (error) {
    throw setupFailure(`Cannot read model.apiKeyFile: ${messageOf(error)}.`);
  }
  if (text === null) throw setupFailure('The file that model.apiKeyFile names does not exist.');
  const key = plainLines(text).trim();
  if (!/^[!-~]+$/.test(key)) throw setupFailure(`model.apiKeyFile, ${path}, must hold the key and nothing else.`);
  return key;
}
