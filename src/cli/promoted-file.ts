import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readMarkdownFile, withPromotedRule } from '../sync/marked-block.js';
import { redact } from '../text/redact.js';
import { containsAllSentences, sentenceKeysOf, sentenceSetOf } from '../text/sentence-set.js';
import { clip, oneLine } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import type { Memory } from './memory-text.js';

// What `dreamd promote` would write. The text is redacted here, since a hand-written note has not been.

export interface Promotion {
  path: string;
  before: string;
  after: string;
}

/** The limits of the Agent Skills format. */
const SKILL = { name: /^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/, descriptionChars: 1024 };
const NAME_WORDS = 5;

export const isProcedure = ({ body }: Memory): boolean => /(?:^|\s)\(?1[.)] [\s\S]+\s\(?2[.)] /.test(body);

export function asRule({ body, when }: Memory, path: string): Promotion {
  const before = readMarkdownFile(path);
  const text = redact(body);
  const isThere = containsAllSentences(sentenceSetOf(before), sentenceKeysOf(text));
  const rule = when ? `${text} (when: ${redact(when)})` : text;
  return { path, before, after: isThere ? before : withPromotedRule(path, before, rule) };
}

/** The first words of the note's name in plain ASCII, or else a name made from its id. */
function skillNameOf({ id, name }: Memory): string {
  const withoutClippedWord = redact(name).replace(/\S*…$/, '');
  const [title = ''] = withoutClippedWord.split(/[:\n]| 1[.)] /);
  const withoutAccents = title.normalize('NFD').toLowerCase().replace(/\p{M}/gu, '');
  const words = withoutAccents.match(/[a-z0-9]{1,12}/g);
  if (words) return words.slice(0, NAME_WORDS).join('-');
  const plainId = id.toLowerCase().replace(/[^a-z0-9]/g, '');
  return `procedure-${plainId.slice(0, 20)}`;
}

/** Claude Code looks in `.claude/skills`, and the other agents in `.agents/skills`. */
const skillsFolderIn = (checkout: string): string =>
  join(
    checkout,
    existsSync(join(checkout, '.claude')) && !existsSync(join(checkout, '.agents')) ? '.claude' : '.agents',
    'skills',
  );

export function asSkill(
  memory: Memory,
  checkout: string,
  name = skillNameOf(memory),
  folder = skillsFolderIn(checkout),
): Promotion {
  if (!SKILL.name.test(name))
    throw new DreamdError(
      'invalid_request',
      `"${name}" cannot name a skill.`,
      'Use up to 64 small letters, digits and single hyphens.',
    );
  const { body, when, description } = memory;
  const about = when ? `${description} Applies when: ${when}` : description;
  const front = stringify(
    { name, description: clip(oneLine(redact(about)), SKILL.descriptionChars) },
    { lineWidth: 0 },
  );
  const path = join(folder, name, 'SKILL.md');
  return { path, before: readMarkdownFile(path), after: `---\n${front}---\n\n${redact(body)}\n` };
}
