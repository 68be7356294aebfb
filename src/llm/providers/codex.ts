import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Env, expandTilde } from '../../config/home.js';
import { asArray, asObject, asText, type JsonObject } from '../../util/json.js';
import { jsonIn } from '../answer.js';
import { setupFailure } from '../failure.js';
import { plainTurns } from '../plain-prompt.js';
import type { LlmProvider, LlmReply, LlmRequest } from '../provider.js';
import { usageFromTotals } from '../usage.js';
import { linkIfPresent, readAgentSettings } from './agent-home.js';
import { keyFromFile } from './api-key.js';
import { withVersionPath } from './http.js';
import { breakMentions, restoreMentions } from './mentions.js';
import type { ProviderOptions } from './options.js';
import { DEFAULT_SYSTEM, type Exit, errorLineOf, programFailure, runProgram, withCallFolder } from './program.js';

const NAME = 'Codex';
const EXEC = ['exec', '--json', '--ephemeral', '--skip-git-repo-check', '--sandbox', 'read-only'];
const LIST_MODELS = ['debug', 'models', '--bundled'];
const MAX_CATALOG_BYTES = 64 * 1024 * 1024;
const SKILL_MENTION = /\$(?=[\w:-])/g;

/** The part of the user's config.toml that says which account and server Codex uses. Nothing else of it applies. */
const CONNECTION_KEYS = [
  'model_provider',
  'model_providers',
  'openai_base_url',
  'chatgpt_base_url',
  'forced_login_method',
  'forced_chatgpt_workspace_id',
];

const FEATURES_OFF = [
  'apps',
  'browser_use',
  'computer_use',
  'goals',
  'hooks',
  'image_generation',
  'memories',
  'multi_agent_v2',
  'plugins',
  'shell_snapshot',
  'shell_tool',
  'sleep_tool',
  'tool_suggest',
  'unbounded_connection_retries',
  'unified_exec',
  'view_image',
];

const ALL_OFF = {
  approval_policy: 'never',
  web_search: 'disabled',
  project_doc_max_bytes: 0,
  project_root_markers: [],
  include_environment_context: false,
  include_permissions_instructions: false,
  features: Object.fromEntries(FEATURES_OFF.map((feature) => [feature, false])),
  tools: { update_plan: { enabled: false }, experimental_request_user_input: { enabled: false } },
  skills: { include_instructions: false, bundled: { enabled: false } },
  agents: { enabled: false },
  analytics: { enabled: false },
};

/** Some tools come with a model's entry in Codex's catalog, whatever the settings say. These fields bring none. */
const NO_TOOLS = {
  shell_type: 'disabled',
  tool_mode: undefined,
  apply_patch_tool_type: undefined,
  multi_agent_version: undefined,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

/** The fields that an entry must have, for a model that the catalog does not list. */
const UNLISTED_MODEL = {
  display_name: 'model',
  base_instructions: '',
  supported_reasoning_levels: [],
  visibility: 'list',
  supported_in_api: true,
  priority: 1,
  support_verbosity: false,
  truncation_policy: { mode: 'tokens', limit: 10_000 },
};

function catalogWithoutTools(bundledCatalog: string, slug: string): JsonObject {
  const listed = asArray(asObject(jsonIn(bundledCatalog)).models).map(asObject);
  return { models: [{ ...(listed.find((model) => model.slug === slug) ?? UNLISTED_MODEL), slug, ...NO_TOOLS }] };
}

/** The settings and variables that lead Codex to its server: dreamd's own if it has any, or else the user's. */
function connectionOf(
  { settings, env }: ProviderOptions,
  userConfig: JsonObject,
): { config: JsonObject; variables: Env } {
  const key = keyFromFile(settings, env);
  const baseUrl = settings['model.baseUrl'];
  if (baseUrl) {
    const server = { name: 'dreamd', base_url: withVersionPath(baseUrl), ...(key && { env_key: 'CODEX_API_KEY' }) };
    return {
      config: { model_provider: 'dreamd', model_providers: { dreamd: server } },
      variables: { CODEX_API_KEY: key },
    };
  }
  const config = Object.fromEntries(Object.entries(userConfig).filter(([name]) => CONNECTION_KEYS.includes(name)));
  // A key that the user's own settings name is a configured one, and so is not withheld.
  const variable = asText(
    asObject(asObject(userConfig.model_providers)[asText(userConfig.model_provider) ?? '']).env_key,
  );
  return { config, variables: variable ? { [variable]: key ?? env[variable] } : { CODEX_API_KEY: key } };
}

/** Reads the events of `codex exec --json`, one to a line. */
function replyIn(request: LlmRequest, exit: Exit): LlmReply {
  const events = exit.stdout.split('\n').map((line) => asObject(jsonIn(line)));
  const completed = events.findLast(({ type }) => type === 'turn.completed');
  if (exit.code === 0 && completed) {
    const answer = events.map(({ item }) => asObject(item)).findLast(({ type }) => type === 'agent_message');
    const counts = asObject(completed.usage);
    const usage = usageFromTotals({
      prompt: counts.input_tokens,
      output: counts.output_tokens,
      cacheRead: counts.cached_input_tokens,
      cacheWrite: counts.cache_write_input_tokens,
    });
    return { text: restoreMentions(asText(answer?.text) ?? ''), stop: 'end', usage };
  }
  const failed = asObject(events.findLast(({ type }) => type === 'turn.failed')?.error);
  throw programFailure(NAME, request, exit, asText(failed.message) ?? errorLineOf(exit));
}

/** The user's own Codex, on the account that it is signed in to. */
export function codexProvider(options: ProviderOptions): LlmProvider {
  const { command, env } = options;
  const userHome = resolve(expandTilde(env.CODEX_HOME || '~/.codex', env));
  const signIn = join(userHome, 'auth.json');

  async function complete(request: LlmRequest, signal: AbortSignal, home: string): Promise<LlmReply> {
    const toml = await import('@decimalturn/toml-patch');
    const userConfig = readAgentSettings(join(userHome, 'config.toml'), toml.parse);
    const { config, variables } = connectionOf(options, userConfig);
    const isInKeyring =
      userConfig.cli_auth_credentials_store === 'keyring' || userConfig.cli_auth_credentials_store === 'auto';
    const needsSignIn = !config.model_provider && !variables.CODEX_API_KEY;
    if (isInKeyring && needsSignIn && !existsSync(signIn))
      throw setupFailure(
        'dreamd cannot use a Codex sign-in that is in the keyring. Set cli_auth_credentials_store to "file" in its config.toml, and sign in again.',
      );

    const launch = { name: NAME, env, variables: { ...variables, CODEX_HOME: home } };
    const listing = { command: [...command, ...LIST_MODELS], input: '', maxOutputBytes: MAX_CATALOG_BYTES };
    const bundled = await runProgram({ ...launch, ...listing }, signal);
    const files = { model_catalog_json: join(home, 'models.json'), model_instructions_file: join(home, 'system.md') };
    writeFileSync(files.model_catalog_json, JSON.stringify(catalogWithoutTools(bundled.stdout, request.model)));
    writeFileSync(files.model_instructions_file, request.system || DEFAULT_SYSTEM);
    const model = { model: request.model, model_reasoning_effort: request.effort };
    writeFileSync(join(home, 'config.toml'), toml.stringify({ ...model, ...files, ...config, ...ALL_OFF }));
    linkIfPresent(signIn, join(home, 'auth.json'));

    const input = breakMentions(plainTurns(request), SKILL_MENTION);
    return replyIn(request, await runProgram({ ...launch, command: [...command, ...EXEC, '-'], input }, signal));
  }

  return { complete: (request, signal) => withCallFolder(env, (home) => complete(request, signal, home)) };
}
