import { z } from 'zod';
import { NOTE_TYPES } from '../../notes/note.js';
import { oneLine } from '../../text/strings.js';
import type { Proposal } from '../proposal.js';

// The JSON in which a model proposes. The prompts explain the keys. The defaults let it leave out what does not apply.
// Few programs enforce a schema, and one slip must not cost a whole answer. So a faulty value becomes the most cautious
// one, and the validator then rejects that item alone or keeps it as a suggestion.

const words = z.array(z.string()).default([]).catch([]);
const optionalText = z.string().nullable().default(null).catch(null);
const flag = z.boolean().default(false).catch(false);

const citation = z.object({ message: z.coerce.number().int().catch(0), quote: z.string().catch('') });
const evidence = z.array(citation).catch([]);

export const proposalSchema = z.object({
  op: z.enum(['add', 'confirm', 'replace', 'forget']),
  note: optionalText,
  basis: z
    .enum(['stated', 'correction', 'decision', 'repeated', 'possible', 'lesson'])
    .default('stated')
    .catch('possible'),
  type: z.enum(NOTE_TYPES).default('project').catch('project'),
  everywhere: flag,
  body: optionalText,
  steps: words,
  when: optionalText,
  paths: words,
  commands: words,
  errors: words,
  cues: words,
  evidence,
});

export const taskSchema = z.object({
  title: z.string().catch(''),
  cause: optionalText,
  outcome: z.string().catch(''),
  dropped: optionalText,
  files: words,
  commit: optionalText,
  next: optionalText,
  cues: words,
  continues: flag,
  evidence,
});

export function toProposal({
  everywhere,
  note,
  body,
  steps,
  when,
  ...rest
}: z.output<typeof proposalSchema>): Proposal {
  const numbered = steps.map((step, at) => `${at + 1}. ${oneLine(step).replace(/^\d+[.)] /, '')}`);
  return {
    ...rest,
    // A model always names the note that it means, so "forget" cannot match notes by words.
    note: note ?? (rest.op === 'forget' ? '' : undefined),
    body: [oneLine(body ?? ''), ...numbered].join('\n').trim(),
    when: when ?? undefined,
    reach: everywhere ? 'everywhere' : 'unsaid',
    revises: null,
  };
}
