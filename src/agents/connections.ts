import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import { DreamdError } from '../util/errors.js';
import { readText, writeAtomically } from '../util/files.js';

const connection = z.object({
  since: z.string(),
  transcripts: z.string().optional(),
  /** The events that were hooked. Absent on a connection that an earlier version made. */
  events: z.array(z.string()).optional(),
  /** By path: the backup of each file (null if there was none before), and a hash of what `connect` left there. */
  files: z.record(z.string(), z.object({ backup: z.string().nullable(), written: z.string() })),
  /** Codex's approvals as they stood when the hooks last changed, which therefore do not cover them. */
  oldApprovals: z.array(z.string()).default([]),
});

export type Connection = z.infer<typeof connection>;

export function readConnections(home: Home): Record<string, Connection> {
  const content = readText(home.connections) ?? '{}';
  try {
    return z.record(z.string(), connection).parse(JSON.parse(content));
  } catch {
    throw new DreamdError(
      'invalid_settings',
      `${home.connections} is broken.`,
      'Delete it, then run "dreamd connect" for each agent.',
    );
  }
}

export function saveConnection(home: Home, agent: string, record: Connection | undefined): void {
  writeAtomically(home.connections, `${JSON.stringify({ ...readConnections(home), [agent]: record }, null, 2)}\n`);
}

interface HookFile<Value> {
  name: string;
  content: string;
  value?: Value;
}

const hookReport = z.object({ at: z.string(), event: z.string().optional(), error: z.string().optional() });

/** The JSON files that hooks have left in a folder. One that cannot be read has no value. */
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

/** By agent: how its last hook went. */
export const readHookReports = (home: Home): Map<string, z.infer<typeof hookReport>> =>
  new Map(
    readHookFiles(home.hookReports, hookReport).flatMap(({ name, value }) =>
      value ? [[name.slice(0, -'.json'.length), value]] : [],
    ),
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
