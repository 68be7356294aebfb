import { z } from 'zod';
import { TOOLS, type ToolName } from './tools.js';

export const toolAnswer = z.object({ text: z.string().describe('For the model.') });

/** The route of the operation that serves an MCP tool. */
export const toolRoute = <const Name extends ToolName>(name: Name) => ({
  name: `tools.${name}` as const,
  methods: ['POST' as const],
  path: `/v1/tools/${name}`,
  summary: `The MCP tool "${name}". ${TOOLS[name].description}`,
});
