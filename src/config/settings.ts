import { validate as isCron } from 'node-cron';
import { isMap, parseDocument, parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { DreamdError, messageOf } from '../util/errors.js';
import { plainYaml, readText, readTextExactly } from '../util/files.js';
import { isObject } from '../util/json.js';
import { A_REMOTE, isRemoteUrl, withoutCredentials } from '../util/remote-url.js';
import { replaceFile } from '../util/replace-file.js';
import { DAY, HOUR, MINUTE } from '../util/time.js';
import type { Env, Home } from './home.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE, h: HOUR, d: DAY };

const text = z.string().trim().min(1);
const duration = text
  .regex(/^\d+(\.\d+)? ?(ms|s|m|h|d)$/)
  .transform((value) => Number.parseFloat(value) * (UNITS[value.replace(/[^a-z]/g, '')] ?? 0));
/** A timer cannot be set for longer. */
const delay = duration.refine((ms) => ms <= 24 * DAY);
/** `off` becomes null, which means for ever. */
const lifetime = z.union([z.literal('off').transform(() => null), duration]);
const whole = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodType<number> =>
  z.union([z.number(), text.regex(/^\d+$/).transform(Number)]).pipe(z.number().int().min(min).max(max));
const flag = z.union([z.boolean(), z.stringbool(), z.literal([0, 1]).transform(Boolean)]);
const schedule = text.refine((value) => value === 'off' || isCron(value));
const argumentList = z.preprocess(
  (value) => (typeof value === 'string' ? parseYaml(value, { logLevel: 'silent' }) : value),
  z.array(z.string()).min(1),
);

/** In an environment variable, a list is either YAML in brackets or separated by commas. */
function asList(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.startsWith('[') ? parseYaml(value, { logLevel: 'silent' }) : value.split(',');
}
const nameList = z.preprocess(asList, z.array(text));

/** Whether it has the form "owner/name" of a Hugging Face model. Anything else names a folder. */
export const isHubName = (model: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(model);

const A_LOCAL_MODEL = 'a Hugging Face model such as Xenova/all-MiniLM-L6-v2, a folder, or off';
const A_DURATION = 'a duration such as 500ms, 10m or 6h';
const A_DELAY = 'a duration such as 500ms or 10m, and at most 24d';
const A_LIFETIME = 'a duration such as 90d, or off';
const A_SCHEDULE = 'a cron line of five or six fields, or off';

const CLAUDE_MODELS = { small: 'claude-haiku-5-5', large: 'claude-sonnet-5-6' };

/** Each value of `model.provider`, with its defaults for `model.extract` (small) and `model.dream` (large). */
const DEFAULT_MODELS = {
  rules: CLAUDE_MODELS,
  'claude-code': { small: 'haiku', large: 'sonnet' },
  codex: { small: 'gpt-6-luna', large: 'gpt-6.2-sol' },
  gemini: { small: 'flash', large: 'pro' },
  anthropic: CLAUDE_MODELS,
  openai: { small: 'gpt-5.6-luna', large: 'gpt-5.6-terra' },
  command: CLAUDE_MODELS,
};

export type ProviderName = keyof typeof DEFAULT_MODELS;

const PROVIDER_NAMES = Object.keys(DEFAULT_MODELS) as ProviderName[];

const KEYS = {
  host: { schema: text, fallback: '127.0.0.1', expected: 'an address' },
  port: { schema: whole(0, 65535), fallback: 7627, expected: 'a port from 0 to 65535' },
  'log.level': {
    schema: z.enum(['debug', 'info', 'warn', 'error', 'silent']),
    fallback: 'info',
    expected: 'debug, info, warn, error or silent',
  },
  'extract.idle': { schema: duration, fallback: '10m', expected: A_DURATION },
  'extract.maxWait': { schema: duration, fallback: '2h', expected: A_DURATION },
  'dream.schedule': { schema: schedule, fallback: '0 3 * * *', expected: A_SCHEDULE },
  'dream.minSessions': { schema: whole(0), fallback: 3, expected: 'a whole number' },
  'dream.lockReclaim': { schema: duration, fallback: '60m', expected: A_DURATION },
  'dream.review': { schema: flag, fallback: false, expected: 'true or false' },
  'context.budget': { schema: whole(1), fallback: 2500, expected: 'a number of tokens' },
  'agents.exclude': { schema: nameList, fallback: [], expected: 'a list of folders or project ids' },
  'model.provider': {
    schema: z.enum(PROVIDER_NAMES),
    fallback: 'rules',
    expected: `one of ${PROVIDER_NAMES.join(', ')}`,
  },
  'model.baseUrl': { schema: z.url().nullable(), fallback: null, expected: 'a URL' },
  'model.apiKeyFile': { schema: text.nullable(), fallback: null, expected: 'a path' },
  // These two defaults depend on the provider: see `defaultModels`.
  'model.extract': { schema: text, fallback: null, expected: 'a model id' },
  'model.dream': { schema: text, fallback: null, expected: 'a model id' },
  'model.command': { schema: argumentList.nullable(), fallback: null, expected: 'a list such as [claude, -p]' },
  'model.window': { schema: whole(1024).nullable(), fallback: null, expected: 'a number of tokens, at least 1024' },
  'model.dailyTokens': { schema: whole(0), fallback: 1_000_000, expected: 'a number of tokens' },
  'model.timeout': { schema: duration, fallback: '2m', expected: A_DURATION },
  'model.choose': { schema: flag, fallback: false, expected: 'true or false' },
  'model.chooseDeadline': { schema: duration, fallback: '1500ms', expected: A_DURATION },
  'embeddings.model': { schema: text, fallback: 'off', expected: A_LOCAL_MODEL },
  'embeddings.reranker': { schema: text, fallback: 'off', expected: A_LOCAL_MODEL },
  'embeddings.cache': { schema: text, fallback: 'models', expected: 'a folder' },
  'embeddings.deadline': { schema: delay, fallback: '3s', expected: A_DELAY },
  'embeddings.idle': { schema: delay, fallback: '5m', expected: A_DELAY },
  'sync.remote': { schema: text.refine(isRemoteUrl).nullable(), fallback: null, expected: A_REMOTE },
  'sync.schedule': { schema: schedule, fallback: 'off', expected: A_SCHEDULE },
  'sync.author': { schema: text.nullable(), fallback: null, expected: 'a name' },
  'sync.timeout': { schema: duration, fallback: '2m', expected: A_DURATION },
  'retention.transcripts': { schema: lifetime, fallback: 'off', expected: A_LIFETIME },
  'retention.toolResults': { schema: lifetime, fallback: 'off', expected: A_LIFETIME },
} as const;

type Key = keyof typeof KEYS;

/** Durations are in milliseconds. */
export type Settings = { readonly [K in Key]: z.output<(typeof KEYS)[K]['schema']> };

export interface Setting {
  key: Key;
  variable: string;
  /** As it was written, except that credentials in a remote's URL are removed. */
  value: unknown;
  from: 'default' | 'config.yaml' | 'environment';
  parsed: unknown;
}

const ALL_KEYS = Object.keys(KEYS) as Key[];

const variableOf = (key: Key): string => `DREAMD_${key.replace(/[A-Z]/g, '_$&').replace('.', '_').toUpperCase()}`;

/** Collects nested YAML under dotted keys. An empty section, such as a bare `model:`, is left out. */
function flatten(value: unknown, prefix: string, into: Map<string, unknown>): void {
  const isSection = prefix === '' || ALL_KEYS.some((key) => key.startsWith(`${prefix}.`));
  if (isObject(value) && !(prefix in KEYS)) {
    for (const [key, child] of Object.entries(value)) flatten(child, prefix ? `${prefix}.${key}` : key, into);
  } else if (!isSection || value !== null) into.set(prefix, value);
}

function readConfigFile(path: string): Map<string, unknown> {
  let document: unknown;
  try {
    document = parseYaml(plainYaml(readText(path) ?? ''), { logLevel: 'error' });
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]?.replace(/:$/, '');
    throw new DreamdError('invalid_settings', `${path} is not valid YAML: ${cause}.`, 'Put cron lines in quotes.');
  }
  if (document !== null && !isObject(document)) {
    throw new DreamdError('invalid_settings', `${path} must hold lines of "key: value".`, 'For example: port: 7627');
  }
  const values = new Map<string, unknown>();
  flatten(document, '', values);
  for (const key of values.keys()) {
    if (!Object.hasOwn(KEYS, key)) {
      throw new DreamdError(
        'invalid_settings',
        `${path} has an unknown key "${key}".`,
        `Keys: ${ALL_KEYS.join(', ')}.`,
      );
    }
  }
  return values;
}

function defaultModels(written: (key: Key) => unknown): Partial<Record<Key, unknown>> {
  const provider = PROVIDER_NAMES.find((name) => name === written('model.provider')) ?? 'rules';
  const { small, large } = DEFAULT_MODELS[provider];
  // Another server does not have OpenAI's models, so if only one model is named, it is the default for both keys.
  const isOtherServer = provider === 'openai' && written('model.baseUrl') !== null;
  const named = isOtherServer ? (written('model.extract') ?? written('model.dream')) : null;
  return { 'model.extract': named ?? small, 'model.dream': named ?? large };
}

/** Each setting with its value and where that came from. The environment wins over the file. */
export function listSettings(home: Home, env: Env): Setting[] {
  const file = readConfigFile(home.config);
  const written = (key: Key): unknown => env[variableOf(key)] || (file.get(key) ?? null);
  const sourceOf = (key: Key): Setting['from'] => {
    if (env[variableOf(key)]) return 'environment';
    return written(key) === null ? 'default' : 'config.yaml';
  };
  const models = defaultModels(written);
  return ALL_KEYS.map((key) => {
    const { schema, fallback, expected } = KEYS[key];
    const variable = variableOf(key);
    const from = sourceOf(key);
    const given = written(key) ?? models[key] ?? fallback;
    const result = schema.safeParse(given);
    const value = key === 'sync.remote' && typeof given === 'string' ? withoutCredentials(given.trim()) : given;
    if (result.success) return { key, variable, value, from, parsed: result.data };
    throw new DreamdError(
      'invalid_settings',
      `${key} is ${JSON.stringify(value)} in ${from === 'environment' ? variable : home.config}, but must be ${expected}.`,
      'Correct it, or remove it to use the default.',
    );
  });
}

export const loadSettings = (home: Home, env: Env): Settings =>
  Object.fromEntries(listSettings(home, env).map(({ key, parsed }) => [key, parsed])) as Settings;

/** The settings that apply without a restart. */
export const modelSettingsIn = (settings: Settings): Partial<Settings> =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => key.startsWith('model.')));

export type EmbeddingSettings = Pick<Settings, Extract<Key, `embeddings.${string}`>>;

/** These too apply without a restart. */
export const embeddingSettingsIn = (settings: Settings): EmbeddingSettings =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => key.startsWith('embeddings.'))) as EmbeddingSettings;

/** Writes one key to config.yaml, and keeps its other keys and comments. Null removes the key. */
export function saveSetting(home: Home, env: Env, key: Key, value: string | string[] | null): void {
  if (env[variableOf(key)]) {
    throw new DreamdError(
      'invalid_settings',
      `${variableOf(key)} is set for the daemon, and wins over config.yaml.`,
      'Change it there, or start the daemon without it.',
    );
  }
  // Throws if the file is broken, so that it is not overwritten.
  readConfigFile(home.config);
  const document = parseDocument(plainYaml(readTextExactly(home.config) ?? ''));
  const [section = '', name] = key.split('.');
  const path = document.has(key) || !name ? [key] : [section, name];
  if (value === null && !document.hasIn(path)) return;
  if (path.length > 1 && !isMap(document.get(section))) document.set(section, document.createNode({}));
  if (value === null) document.deleteIn(path);
  else document.setIn(path, value);
  replaceFile(home.config, document.toString({ lineWidth: 0 }));
}

/** The values as written, in the shape of config.yaml. */
export function nested(settings: Setting[]): Record<string, unknown> {
  const tree: Record<string, unknown> = {};
  for (const { key, value, parsed } of settings) {
    const [section = '', name] = key.split('.');
    const shown =
      key === 'sync.remote' || [duration, delay, lifetime].some((schema) => schema === KEYS[key].schema)
        ? value
        : parsed;
    tree[section] = name ? { ...(tree[section] as object), [name]: shown } : shown;
  }
  return tree;
}
