import { resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Client } from '../src/client/client.js';
import { type Env, expandTilde, type Home, homeOf } from '../src/config/home.js';
import { loadSettings } from '../src/config/settings.js';
import type { Clock } from '../src/util/time.js';
import { withDaemon } from './daemon.js';

/** Starts daemons with empty homes and one engine, and holds them together to one day's cap. With no arguments, rules. */
export class Meter {
  tokens = 0;

  constructor(
    readonly description = 'rules',
    private readonly env: Env = {},
    private readonly cap = 0,
  ) {}

  withDaemon<Result>(clock: Clock, work: (client: Client, home: Home) => Promise<Result>): Promise<Result> {
    const env = { ...this.env, DREAMD_MODEL_DAILY_TOKENS: String(Math.max(0, this.cap - this.tokens)) };
    return withDaemon(
      clock,
      async (client, home) => {
        try {
          return await work(client, home);
        } finally {
          this.tokens += tokensSpentIn(home.database);
        }
      },
      env,
    );
  }
}

/** Status counts one day, and a scenario may span months. */
export function tokensSpentIn(path: string): number {
  const db = new Sqlite(path, { readonly: true });
  try {
    return Number(db.prepare('SELECT sum(counted) FROM model_calls').pluck().get());
  } finally {
    db.close();
  }
}

/** Takes the model settings of the user's own home, and nothing else of it. */
export function configuredMeter(env: Env): Meter {
  const home = homeOf(env);
  const settings = loadSettings(home, env);
  const [provider, command, keyFile] = [
    settings['model.provider'],
    settings['model.command'],
    settings['model.apiKeyFile'],
  ];
  if (provider === 'rules') return new Meter();
  const model = {
    DREAMD_MODEL_PROVIDER: provider,
    DREAMD_MODEL_BASE_URL: settings['model.baseUrl'] ?? undefined,
    DREAMD_MODEL_API_KEY_FILE: keyFile ? resolve(home.root, expandTilde(keyFile, env)) : undefined,
    DREAMD_MODEL_EXTRACT: settings['model.extract'],
    DREAMD_MODEL_DREAM: settings['model.dream'],
    DREAMD_MODEL_COMMAND: command ? JSON.stringify(command) : undefined,
    DREAMD_MODEL_WINDOW: settings['model.window']?.toString(),
    DREAMD_MODEL_TIMEOUT: `${settings['model.timeout']}ms`,
  };
  const others = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('DREAMD_')));
  const cap = settings['model.dailyTokens'];
  return new Meter(`model, through ${provider}, for at most about ${cap} tokens`, { ...others, ...model }, cap);
}
