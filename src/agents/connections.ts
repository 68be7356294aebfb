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
  /** The hashes under which Codex had approved hooks that `connect` has since changed. These no longer count. */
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
