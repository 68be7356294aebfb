import { z } from 'zod';
import { PERSONAL_BRANCH } from '../../sync/sync.js';
import { TEAM_BRANCH } from '../../sync/team-remotes.js';
import { A_REMOTE, isRemoteUrl } from '../../util/remote-url.js';
import { nameSchema } from '../../util/validate.js';
import { operation, scopeFields } from '../operation.js';

const projectFields = { project: scopeFields.project, cwd: scopeFields.cwd };
const remote = z.string().trim().max(4096).refine(isRemoteUrl, `must be ${A_REMOTE}`).nullable();
const branch = z
  .string()
  .max(200)
  .regex(/^\w[\w-]*(?:[./]\w[\w-]*)*$/, 'must be a plain branch name')
  .refine((name) => name !== PERSONAL_BRANCH, 'is the branch of personal sync');

const channel = {
  project: z.string().nullable().describe("The team's project. Null for personal sync."),
  remote: z.string().describe('Without credentials.'),
};
const report = z
  .object({
    ...channel,
    at: z.string(),
    received: z.int(),
    sent: z.int(),
    changes: z.array(z.string()).describe('The changesets that brought in what was received.'),
    warnings: z.array(z.string()),
    error: z.object({ code: z.string(), message: z.string(), hint: z.string() }).nullable(),
  })
  .meta({ id: 'SyncReport' });
const pending = z.int().describe('How many notes wait for review.');
const status = z
  .object({
    remotes: z.array(z.object({ ...channel, branch: z.string(), last: report.nullable() })),
    next: z.string().nullable(),
    pending,
  })
  .meta({ id: 'SyncStatus' });

export const syncOperations = [
  operation({
    name: 'sync.get',
    methods: ['GET'],
    path: '/v1/sync',
    summary: 'The remotes, and how the last sync with each went',
    input: z.strictObject({}),
    output: status,
    handle: ({ remotes }) => remotes.status(),
  }),
  operation({
    name: 'sync.run',
    methods: ['POST'],
    path: '/v1/sync',
    summary: 'Sync with every remote now. One that fails has an `error` in its result',
    input: z.strictObject({}),
    output: z.object({ results: z.array(report), pending }),
    handle: ({ remotes }) => remotes.syncAll(),
  }),
  operation({
    name: 'sync.setRemote',
    methods: ['POST'],
    path: '/v1/sync/remote',
    summary: 'Set the personal remote in config.yaml, or with null remove it',
    input: z.strictObject({ remote }),
    output: status,
    handle: ({ remotes }, { remote }) => remotes.setPersonal(remote),
  }),
  operation({
    name: 'sync.setTeam',
    methods: ['POST'],
    path: '/v1/sync/team',
    summary: "Set a project's team remote, or with null remove it",
    input: z.strictObject({ ...projectFields, remote, branch: branch.default(TEAM_BRANCH) }),
    output: status,
    handle: ({ remotes }, { project, cwd, remote, branch }) => remotes.setTeam({ project, cwd }, remote, branch),
  }),
  operation({
    name: 'sync.link',
    methods: ['POST'],
    path: '/v1/sync/link',
    summary: 'Say that two projects are one. The next personal sync moves all of the first into the second',
    input: z.strictObject({ ...projectFields, to: nameSchema.describe('The id that stays.') }),
    output: z.object({ project: z.string() }),
    handle: ({ remotes }, { project, cwd, to }) => ({ project: remotes.link({ project, cwd }, to) }),
  }),
  operation({
    name: 'context.shared',
    methods: ['GET'],
    path: '/v1/context/shared',
    summary: "A context of the project's shared notes alone, fit to be committed",
    input: z.strictObject({ ...projectFields, budget: z.int().min(1).optional(), maxChars: z.int().min(1).optional() }),
    output: z.object({ text: z.string(), included: z.array(z.string()), omittedCount: z.int() }),
    handle: ({ remotes }, { project, cwd, budget, maxChars }) =>
      remotes.sharedContext({ project, cwd }, budget, maxChars),
  }),
] as const;
