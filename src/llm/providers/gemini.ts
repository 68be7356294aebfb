import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expandTilde } from '../../config/home.js';
import { makeFolder } from '../../util/files.js';
import { asObject, asText, type JsonObject } from '../../util/json.js';
import { jsonIn } from '../answer.js';
import { plainTurns } from '../plain-prompt.js';
import type { LlmProvider, LlmReply, LlmRequest } from '../provider.js';
import type { TokenUsage } from '../spend.js';
import { tokenCount, usageFromTotals } from '../usage.js';
import { linkIfPresent, readAgentSettings } from './agent-home.js';
import { keyFromFile } from './api-key.js';
import { breakMentions, restoreMentions } from './mentions.js';
import type { ProviderOptions } from './options.js';
import { DEFAULT_SYSTEM, type Exit, errorLineOf, programFailure, runProgram, withCallFolder } from './program.js';

const NAME = 'Gemini CLI';
const SIGN_IN_FILES = ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json', 'installation_id'];
/** It attaches only what is in its working folder, which is empty. But a mention of that folder makes it reword the prompt. */
const FOLDER_MENTION = /@(?="?\.[./\\]*(?![\w-]))/g;

const ALL_OFF = {
  tools: { core: [], useRipgrep: false },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false, memoryBoundaryMarkers: [] },
  model: { skipNextSpeakerCheck: true, disableLoopDetection: true },
  privacy: { usageStatisticsEnabled: false },
  billing: { overageStrategy: 'never' },
  // Its ten attempts would outlast model.timeout and hide the cause. dreamd tries again by itself.
  general: { enableAutoUpdate: false, maxAttempts: 2 },
};

/** Gemini CLI derives the settings of every chat model from one of these two. Each family names its thinking differently. */
function modelConfigs({ maxTokens, effort }: LlmRequest): JsonObject {
  const withThinking = (thinkingConfig: JsonObject): JsonObject => ({
    extends: 'chat-base',
    modelConfig: { generateContentConfig: { maxOutputTokens: maxTokens, thinkingConfig } },
  });
  const isLow = effort === 'low';
  return {
    customAliases: {
      'chat-base-2.5': withThinking({ thinkingBudget: isLow ? 1024 : 8192 }),
      'chat-base-3': withThinking({ thinkingLevel: isLow ? 'LOW' : 'HIGH' }),
    },
  };
}

/** It reports by model, since it may fall back from one to another. */
function usageIn(stats: unknown): TokenUsage | undefined {
  const counts = Object.values(asObject(asObject(stats).models)).map((model) => asObject(asObject(model).tokens));
  const sum = (field: string): number => counts.reduce((total, tokens) => total + tokenCount(tokens[field]), 0);
  const output = sum('candidates') + sum('thoughts');
  return usageFromTotals({ prompt: sum('prompt'), output, cacheRead: sum('cached'), cacheWrite: 0 });
}

function replyIn(request: LlmRequest, exit: Exit): LlmReply {
  // An error is printed on stderr, as a JSON object after any other lines.
  const printed = asObject(jsonIn(exit.stdout) ?? jsonIn(exit.stderr.slice(exit.stderr.lastIndexOf('\n{') + 1)));
  const usage = usageIn(printed.stats);
  if (exit.code !== 0 || printed.error || typeof printed.response !== 'string') {
    const { message, code } = asObject(printed.error);
    // The code is the server's HTTP status, if there was one.
    throw programFailure(NAME, request, exit, asText(message) ? `${message} (${code})` : errorLineOf(exit), usage);
  }
  // It gives no reason for stopping, so an answer that used up its tokens is taken to be cut off.
  const isCutOff = (usage?.outputTokens ?? 0) >= request.maxTokens * 0.99;
  return { text: restoreMentions(printed.response), stop: isCutOff ? 'maxTokens' : 'end', usage };
}

/** The user's own Gemini CLI, on the account that it is signed in to. */
export function geminiProvider({ settings, env, command }: ProviderOptions): LlmProvider {
  const userHome = resolve(expandTilde(env.GEMINI_CLI_HOME || '~', env));
  const userFolder = join(userHome, '.gemini');

  async function complete(request: LlmRequest, signal: AbortSignal, home: string): Promise<LlmReply> {
    const { parse } = await import('jsonc-parser');
    const key = keyFromFile(settings, env);
    const baseUrl = settings['model.baseUrl'];
    const userSettings = readAgentSettings(join(userFolder, 'settings.json'), parse);
    const auth = key ? { selectedType: 'gemini-api-key' } : asObject(asObject(userSettings.security).auth);

    const folder = join(home, '.gemini');
    makeFolder(folder);
    for (const name of SIGN_IN_FILES) linkIfPresent(join(userFolder, name), join(folder, name));
    // The user's .env may name their Google Cloud project. Given none, it would take one from a folder further up.
    const dotEnv = [join(userFolder, '.env'), join(userHome, '.env')].find((path) => existsSync(path));
    if (dotEnv) linkIfPresent(dotEnv, join(folder, '.env'));
    else writeFileSync(join(folder, '.env'), '');
    const config = { ...ALL_OFF, security: { auth }, modelConfigs: modelConfigs(request) };
    writeFileSync(join(folder, 'settings.json'), JSON.stringify(config));
    writeFileSync(join(folder, 'system.md'), request.system || DEFAULT_SYSTEM);

    const variables = {
      ...(key && { GEMINI_API_KEY: key }),
      ...(baseUrl && { GOOGLE_GEMINI_BASE_URL: baseUrl }),
      GEMINI_CLI_HOME: home,
      GEMINI_SYSTEM_MD: join(folder, 'system.md'),
      GEMINI_WRITE_SYSTEM_MD: 'false',
      GEMINI_SANDBOX: 'false',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      NO_BROWSER: 'true',
      // On an error it saves the whole request among the temporary files.
      ...Object.fromEntries(['TMPDIR', 'TEMP'].map((name) => [name, home])),
    };
    const flags = ['--model', request.model, '--output-format', 'json'];
    const input = breakMentions(plainTurns(request), FOLDER_MENTION);
    const launch = { name: NAME, command: [...command, ...flags], env, variables, input, parentFolder: home };
    return replyIn(request, await runProgram(launch, signal));
  }

  return { complete: (request, signal) => withCallFolder(env, (home) => complete(request, signal, home)) };
}
