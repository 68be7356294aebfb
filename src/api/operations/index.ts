import type { z } from 'zod';
import type { Operation } from '../operation.js';
import { warningOfSlips } from '../project-names.js';
import { agentOperations } from './agents.js';
import { changeOperations } from './changes.js';
import { dreamOperations } from './dreams.js';
import { fitOperations } from './fit.js';
import { hookOperations } from './hooks.js';
import { learningOperations } from './learning.js';
import { maintenanceOperations } from './maintenance.js';
import { memoryOperations } from './memories.js';
import { pageOperations } from './pages.js';
import { projectOperations } from './projects.js';
import { recallOperations } from './recall.js';
import { sessionOperations } from './sessions.js';
import { statusOperations } from './status.js';
import { syncOperations } from './sync.js';
import { toolOperations } from './tools.js';
import { webOperations } from './web.js';
import { webLinkOperations } from './web-link.js';

const table = [
  ...statusOperations,
  ...projectOperations,
  ...recallOperations,
  ...sessionOperations,
  ...memoryOperations,
  ...learningOperations,
  ...pageOperations,
  ...changeOperations,
  ...dreamOperations,
  ...hookOperations,
  ...agentOperations,
  ...toolOperations,
  ...fitOperations,
  ...syncOperations,
  ...webLinkOperations,
  ...webOperations,
  ...maintenanceOperations,
] as const;

/** The one table from which the HTTP routes, the JSON-RPC methods, the MCP tools, the client's types and openapi.yaml all come. */
export const OPERATIONS: readonly Operation[] = table.map(warningOfSlips);

export type OperationName = (typeof table)[number]['name'];
type Named<Name extends OperationName> = Extract<(typeof table)[number], { name: Name }>;
export type InputOf<Name extends OperationName> = z.input<Named<Name>['input']>;
export type OutputOf<Name extends OperationName> = z.output<Named<Name>['output']> &
  ('project' extends keyof InputOf<Name> ? { warning?: string } : unknown);
