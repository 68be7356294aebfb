// The program of a model's process, which ../model-process.ts starts.
import { messageOf } from '../../../util/errors.js';
import type { Call, Reply } from '../protocol.js';
import { createMethods } from './methods.js';

const send = (reply: Reply): unknown => process.connected && process.send?.(reply);

let lastProgress = '';
const methods = createMethods((progress) => {
  if (progress !== lastProgress) send({ progress });
  lastProgress = progress;
});

process.on('message', ({ id, method, input }: Call) => {
  (methods[method] as (input: Call['input']) => Promise<unknown>)(input).then(
    (output) => send({ id, output }),
    (error: unknown) => send({ id, error: messageOf(error) }),
  );
});

// `exit` runs the handlers that delete a partial download. `disconnect` fires however the daemon has ended.
for (const event of ['disconnect', 'SIGTERM', 'SIGINT']) process.on(event, () => process.exit());
