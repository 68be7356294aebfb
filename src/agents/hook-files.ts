// Reads what hooks leave in the home: a report on each agent's last hook, and hand-overs in the spool.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import { readText } from '../util/files.js';

interface HookFile<Value> {
  name: string;
  content: string;
  value?: Value;
}

const hookReport = z.object({ at: z.string(), event: z.string().optional(), error: z.string().optional() });

/** The JSON files that hooks have left in a folder. One that cannot be parsed has no `value`. */
function readHookFiles<Schema extends z.ZodType>(
  folder: string,
  schema: Schema,
  ending = '.json',
): HookFile<z.output<Schema>>[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => {
      const content = readText(join(folder, name)) ?? '';
      try {
        return { name, content, value: schema.parse(JSON.parse(content)) };
      } catch {
        return { name, content };
      }
    });
}

/** The result of each agent's last hook, by agent. */
export const readHookReports = (home: Home): Map<string, z.infer<typeof hookReport>> =>
  new Map(
    readHookFiles(home.hookReports, hookReport).flatMap(({ name, value }) =>
      value ? [[name.slice(0, -'.json'.length), value]] : [],
    ),
  );

/** A warning for each agent whose last hook failed. */
export const hookWarnings = (home: Home): string[] =>
  [...readHookReports(home)].flatMap(([agent, { at, error }]) =>
    error ? `The last hook of ${agent}, at ${at}, failed: ${error}.` : [],
  );

const spoolEntry = z.object({
  agent: z.string(),
  session: z.string().optional(),
  path: z.string().optional(),
  cwd: z.string(),
  ended: z.boolean(),
  disabled: z.boolean(),
});

export const readSpool = (home: Home, ending?: string): HookFile<z.infer<typeof spoolEntry>>[] =>
  readHookFiles(home.spool, spoolEntry, ending);
