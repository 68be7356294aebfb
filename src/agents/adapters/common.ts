import { resolve } from 'node:path';
import { type Env, expandTilde } from '../../config/home.js';
import { asArray, asObject, asText } from '../../util/json.js';
import type { Entry } from '../config-files/edit.js';
import { isOwnHookCommand } from '../launch.js';
import type { CommandResult } from './adapter.js';

export const HOOK_TIMEOUT_SECONDS = 3;
/** Claude Code keeps 10,000 characters of a hook's text and Codex 10,000 bytes. Bytes are the stricter of the two. */
export const USUAL_CONTEXT_BYTES = 10_000;

export const folderFrom = (variable: string | undefined, fallback: string, env: Env): string =>
  resolve(expandTilde(variable || fallback, env));

/** dreamd's command in a hook, or in a group of hooks. */
export function ownCommandIn(item: unknown): string | undefined {
  const hooks = [item, ...asArray(asObject(item).hooks)].map(asObject);
  return hooks.flatMap(({ command, bash, powershell }) => [command, bash, powershell]).find(isOwnHookCommand);
}

/**
 * An item under `hooks.<event>` for each event. `tools` matches only the tools that can trigger a note, so that other
 * tool calls start no hook process.
 */
export const hookEntries = (events: string[], tools: string, item: object): Entry[] =>
  events.map((event) => ({
    at: ['hooks', event],
    value: { ...(event.includes('Tool') && { matcher: tools }), ...item },
    isOwnItem: (other) => ownCommandIn(other) !== undefined,
  }));

export const serverEntry = (value: object, key = 'mcpServers'): Entry => ({ at: [key, 'dreamd'], value });

/** Without it the agent reads none of the file's hooks, the user's included. */
export const FORMAT_VERSION: Entry = { at: ['version'], value: 1, isNeededByOthers: true };

export const joinedText = (...parts: unknown[]): string => parts.flatMap((part) => asText(part) ?? []).join('\n');

/** dreamd's own plugins report a result in this shape. */
export function pluginResult(result: unknown): CommandResult {
  const { output, failed } = asObject(result);
  return { output: joinedText(output), failed: failed === true };
}
