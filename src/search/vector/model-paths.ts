import { resolve } from 'node:path';
import { type Env, expandTilde, type Home } from '../../config/home.js';
import { type EmbeddingSettings, isHubName } from '../../config/settings.js';

const folderAt = (path: string, home: Home, env: Env): string => resolve(home.root, expandTilde(path, env));

export const cacheFolder = (settings: EmbeddingSettings, home: Home, env: Env): string =>
  folderAt(settings['embeddings.cache'], home, env);

/** A name on the hub as it is, and a folder as an absolute path. */
export const modelLocation = (model: string, home: Home, env: Env): string =>
  isHubName(model) ? model : folderAt(model, home, env);
