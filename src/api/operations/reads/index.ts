import type { Operation } from '../../operation.js';
import { withProjectWarning } from '../../project-warning.js';
import type { ReadServices } from '../../read-services.js';
import { contextOperations } from './context.js';
import { hookOperations } from './hooks.js';
import { searchOperations } from './search.js';
import { readToolOperations } from './tools.js';
import { webLinkOperations } from './web-link.js';

const table = [
  ...contextOperations,
  ...searchOperations,
  ...hookOperations,
  ...readToolOperations,
  ...webLinkOperations,
] as const;

export type ReadOperation = (typeof table)[number];

export const READ_OPERATIONS = (table as readonly Operation<ReadServices>[]).map(withProjectWarning);
