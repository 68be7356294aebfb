import { z } from 'zod';
import { iso } from '../../../util/time.js';
import { readOperation } from '../../operation.js';

export const webLinkOperations = [
  readOperation({
    name: 'web.link',
    methods: ['POST'],
    path: '/v1/web/links',
    summary: 'A link that signs one browser in to the web page, once',
    status: 201,
    input: z.strictObject({}),
    output: z.object({ path: z.string().describe("To follow the daemon's URL."), expiresAt: z.string() }),
    handle({ signIns }) {
      const { secret, expiresAt } = signIns.codes.issue();
      // A fragment is never sent in a request, so no log on the way can hold it.
      return { path: `/#code=${secret}`, expiresAt: iso(expiresAt) };
    },
  }),
] as const;
