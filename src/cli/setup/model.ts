import { setTimeout as sleep } from 'node:timers/promises';
import { isCancel, select } from '@clack/prompts';
import type { Client } from '../../client/client.js';
import type { Env, Home } from '../../config/home.js';
import { listSettings, loadSettings, saveSetting } from '../../config/settings.js';
import { plural } from '../../text/strings.js';
import { DreamdError } from '../../util/errors.js';
import { progressBar, say } from '../terminal.js';
import type { FoundAgent } from './agents.js';
import { SETUP_MODELS, type SetupOptions } from './options.js';

type Choice = NonNullable<SetupOptions['model']>;

const POLL_MS = 500;
/** Removed when the provider changes: another provider would not know these models, and must not get this key. */
const PROVIDER_SPECIFIC = ['model.extract', 'model.dream', 'model.baseUrl', 'model.apiKeyFile'];

/** Rounds to two significant digits, since it is only an estimate. */
const about = (tokens: number): string => `about ${Number(tokens.toPrecision(2)).toLocaleString('en')} tokens`;

export function programOf(agents: FoundAgent[], choice: Exclude<Choice, 'none'>): string {
  const program = agents.find(({ agent }) => agent === choice)?.program;
  if (program) return program;
  throw new DreamdError(
    'invalid_request',
    `The program of ${choice} is not on the PATH.`,
    'Install it, or choose another --model.',
  );
}

async function costLines(client: Client, dailyTokens: number): Promise<string[]> {
  const { sessions, tokens, tokensPerDay } = await client.call('backlog.estimate', {});
  return [
    tokensPerDay > 0
      ? `A day of work like yours takes ${about(tokensPerDay)}.`
      : 'A session takes about 10,000 tokens.',
    ...(sessions > 0 ? [`Reading ${plural(sessions, 'past session')} once takes ${about(tokens)}.`] : []),
    `It never takes more than ${dailyTokens.toLocaleString('en')} in a day (model.dailyTokens).`,
  ];
}

async function ask(agents: FoundAgent[]): Promise<Choice | undefined> {
  const able = SETUP_MODELS.filter((name) => agents.some(({ agent, program }) => agent === name && program));
  if (able.length === 0 || !process.stdin.isTTY) return undefined;
  const answer = await select<Choice>({
    message: "May your agent's small model read your sessions? They go to its maker, with secrets removed.",
    options: [
      ...able.map((value) => ({ value, label: `Yes, through ${value}`, hint: 'on your own sign-in' })),
      { value: 'none', label: 'No', hint: 'rules keep only what you plainly state as lasting' },
    ],
  });
  return isCancel(answer) ? undefined : answer;
}

function save(home: Home, env: Env, agents: FoundAgent[], choice: Choice): void {
  const provider = choice === 'none' ? 'rules' : choice;
  const settings = listSettings(home, env);
  const isNew = settings.some(({ key, parsed }) => key === 'model.provider' && parsed !== provider);
  const outdated = settings.filter(
    ({ key, from }) => isNew && choice !== 'none' && PROVIDER_SPECIFIC.includes(key) && from === 'config.yaml',
  );
  for (const { key, value } of outdated) {
    saveSetting(home, env, key, null);
    say(`Removed ${key}: ${value} from config.yaml, since it was meant for another provider.`);
  }
  // The full path, since a daemon that a hook or a service starts has another PATH.
  if (choice !== 'none') saveSetting(home, env, 'model.command', [programOf(agents, choice)]);
  if (isNew) saveSetting(home, env, 'model.provider', provider);
}

/**
 * Asks whether a model may read sessions, unless `--model` or the settings answer that. Returns whether a model is on.
 */
export async function chooseModel(
  client: Client,
  home: Home,
  env: Env,
  agents: FoundAgent[],
  given: Choice | undefined,
): Promise<boolean> {
  const settings = loadSettings(home, env);
  const isSet = settings['model.provider'] !== 'rules';
  if (given !== 'none')
    say(
      '',
      'A model finds far more than rules can: corrections, habits, decisions and lessons.',
      ...(await costLines(client, settings['model.dailyTokens'])),
    );
  const choice = given ?? (isSet ? undefined : await ask(agents));
  if (choice) save(home, env, agents, choice);
  const provider = loadSettings(home, env)['model.provider'];
  say(
    provider === 'rules'
      ? 'No model is used. To change that: dreamd setup --model claude-code, codex or gemini'
      : `The model runs through ${provider}.`,
  );
  return provider !== 'rules';
}

/** Has the model read the past sessions, and waits for it. Returns whether it got through all of them. */
export async function readBacklog(client: Client): Promise<boolean> {
  await client.call('backlog.read', {});
  let status = await client.call('status.get', {});
  const total = status.backlog.sessions;
  if (total === 0) return true;
  say(
    `It reads ${plural(total, 'past session')}, newest first. You can leave with Ctrl+C: that goes on in the background.`,
  );
  const bar = await progressBar('{value}/{total} sessions, {notes} notes');
  bar.start(total, 0, { notes: status.memories });
  while (status.backlog.sessions > 0 && status.backlog.heldUpBy === null) {
    await sleep(POLL_MS);
    status = await client.call('status.get', {});
    bar.update(total - status.backlog.sessions, { notes: status.memories });
  }
  bar.stop();
  const { sessions: left, heldUpBy } = status.backlog;
  say(
    `The model has read ${total - left} of ${total}, and has taken ${status.spend.tokensToday.toLocaleString('en')} tokens today.`,
  );
  if (left > 0) say(`The rest wait, and are read when that is possible again. ${heldUpBy}`);
  return left === 0;
}
