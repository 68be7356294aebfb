import { z } from 'zod';
import { operation } from '../operation.js';
import { repeats, repeatsView } from './repeats.js';

export const statusOperations = [
  operation({
    name: 'status.get',
    methods: ['GET'],
    path: '/v1/status',
    summary: 'What the daemon holds, what it is doing, and what needs a person',
    input: z.strictObject({}),
    output: z.object({
      version: z.string(),
      engine: z.string(),
      sessions: z.object({ total: z.int(), waiting: z.int(), failed: z.int() }),
      backlog: z.object({
        sessions: z.int().describe('Of those that wait, the past ones that the model is to read again.'),
        heldUpBy: z.string().nullable().describe('Why none of them is being read.'),
      }),
      memories: z.int(),
      review: z.object({ suggestions: z.int(), pairs: z.int() }),
      repeats,
      dream: z.object({
        running: z.boolean(),
        last: z.string().nullable().describe('When the last dream that completed ended.'),
        next: z.string().nullable(),
      }),
      spend: z.object({ tokensToday: z.int(), dailyTokens: z.int() }),
      embeddings: z.object({
        model: z.string().nullable().describe('Null while it is off.'),
        reranker: z.string().nullable(),
        loaded: z.boolean().describe('Whether the model is in memory now.'),
        waiting: z.int().describe('The messages, notes, pages and task records that only their words find as yet.'),
        indexed: z.int().describe('Those that have their vectors.'),
        progress: z.string().nullable().describe('What is being downloaded, installed or loaded.'),
        heldUpBy: z.string().nullable().describe('Why none of those that wait is being indexed.'),
      }),
      warnings: z.array(z.string()),
    }),
    handle({ status }) {
      const current = status.get();
      return { ...current, repeats: repeatsView(current.repeats) };
    },
  }),
  operation({
    name: 'deletion.confirm',
    methods: ['POST'],
    path: '/v1/deletion/confirm',
    summary: 'End the pause after a mass deletion under memory/',
    isBulk: true,
    input: z.strictObject({
      action: z.enum(['restore', 'forget']).describe('Write the missing files again, or forget them.'),
    }),
    output: z.object({ files: z.int() }),
    handle: ({ maintenance }, { action }) => ({ files: maintenance.confirmDeletion(action) }),
  }),
] as const;
