import type { Env } from '../../config/home.js';
import type { ProviderName, Settings } from '../../config/settings.js';
import type { LlmProvider } from '../provider.js';
import { anthropicProvider } from './anthropic.js';
import { claudeCodeProvider } from './claude-code.js';
import { codexProvider } from './codex.js';
import { commandProvider } from './command.js';
import { geminiProvider } from './gemini.js';
import { openaiProvider } from './openai.js';
import type { ProviderOptions } from './options.js';

export interface ProviderEntry {
  /** For a provider that runs the user's own agent: the name of its program on PATH. */
  program?: string;
  create(options: ProviderOptions): LlmProvider;
}

/** Every provider. Their default models are with the other defaults, in config/settings.ts. */
export const PROVIDERS: Record<Exclude<ProviderName, 'rules'>, ProviderEntry> = {
  'claude-code': { program: 'claude', create: claudeCodeProvider },
  codex: { program: 'codex', create: codexProvider },
  gemini: { program: 'gemini', create: geminiProvider },
  anthropic: { create: anthropicProvider },
  openai: { create: openaiProvider },
  command: { create: commandProvider },
};

/** Null if the settings name no model. */
export function providerFor(settings: Settings, env: Env): LlmProvider | null {
  const name = settings['model.provider'];
  if (name === 'rules') return null;
  const { program, create } = PROVIDERS[name];
  return create({ settings, env, command: settings['model.command'] ?? (program ? [program] : []) });
}
