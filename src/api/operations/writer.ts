import type { Operation } from '../operation.js';
import { withProjectWarning } from '../project-warning.js';
import type { WriterServices } from '../writer-services.js';
import { agentOperations } from './agents.js';
import { changeOperations } from './changes.js';
import { dreamOperations } from './dreams.js';
import { fitOperations } from './fit.js';
import { learningOperations } from './learning.js';
import { maintenanceOperations } from './maintenance.js';
import { memoryOperations } from './memories.js';
import { pageOperations } from './pages.js';
import { projectOperations } from './projects.js';
import { sessionOperations } from './sessions.js';
import { statusOperations } from './status.js';
import { syncOperations } from './sync.js';
import { toolOperations } from './tools.js';
import { webOperations } from './web.js';

const table = [
  ...statusOperations,
  ...projectOperations,
  ...sessionOperations,
  ...memoryOperations,
  ...learningOperations,
  ...pageOperations,
  ...changeOperations,
  ...dreamOperations,
  ...agentOperations,
  ...toolOperations,
  ...fitOperations,
  ...syncOperations,
  ...webOperations,
  ...maintenanceOperations,
] as const;

export type WriterOperation = (typeof table)[number];

export const WRITER_OPERATIONS = (table as readonly Operation<WriterServices>[]).map(withProjectWarning);
