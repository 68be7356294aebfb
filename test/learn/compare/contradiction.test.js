import { expect, test } from 'vitest';
import { claimOf } from '../../../src/learn/compare/claim.js';
import { contradiction } from '../../../src/learn/compare/contradiction.js';

test.each([
  ['other settings', 'use tabs in Rust files', 'use spaces in Python files', 'declared', undefined],
  ['other numbers', 'build service 17 with yarn', 'build service 18 with pnpm', 'declared', undefined],
  ['other actions', 'always write tests', 'never change the tests', null, undefined],
  ['another alternative', 'always use yarn', 'always use pnpm', null, 'plain'],
  ['a negation', 'never use semicolons', 'always use semicolons', null, 'plain'],
  ['a count that goes with its choice', 'use 4 spaces', 'use tabs', 'declared', 'plain'],
  ['an exception', 'always use pnpm', 'use npm for publishing', null, undefined],
  ['a declared exception', 'always use pnpm', 'use npm for publishing', 'declared', 'possible'],
  ['an older note that says more', 'always use yarn workspaces', 'always use pnpm', 'declared', 'possible'],
  ['a negation with other limits', 'never use semicolons', 'only use semicolons', null, 'possible'],
])('%s: %j, then %j', (_, older, newer, revises, expected) => {
  expect(contradiction(claimOf(newer), claimOf(older), revises)).toBe(expected);
});
