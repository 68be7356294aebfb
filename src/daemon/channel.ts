import type { MessagePort } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { DreamdError, type ErrorCode, messageOf, systemCode } from '../util/errors.js';

/** An error as it crosses between threads. A structured clone would lose its class and its code. */
interface SentError {
  message: string;
  stack: string | undefined;
  code: string | undefined;
  /** Only a `DreamdError` has one. */
  hint: string | undefined;
}

const toSent = (error: unknown): SentError => ({
  message: messageOf(error),
  stack: error instanceof Error ? error.stack : undefined,
  code: systemCode(error),
  hint: error instanceof DreamdError ? error.hint : undefined,
});

function fromSent({ message, stack, code, hint }: SentError): Error {
  if (hint !== undefined) return new DreamdError(code as ErrorCode, message, hint);
  return Object.assign(new Error(message), { stack, code });
}

export type Channel<Remote extends object, Local extends object> = BirpcReturn<Remote, Local>;

/** Lets two threads call each other's functions. Calls and answers arrive in the order in which they were sent. */
export const openChannel = <Remote extends object, Local extends object>(
  port: MessagePort,
  functions: Local,
): Channel<Remote, Local> =>
  createBirpc<Remote, Local>(functions, {
    post: (message) => port.postMessage(message),
    // A port handles up to a thousand messages in a row, so a steady stream of them would starve timers and files.
    on: (listener) => void port.on('message', (message) => setImmediate(listener, message)),
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: toSent(message.e) } : message),
    deserialize: (message: { e?: SentError }) => (message.e ? { ...message, e: fromSent(message.e) } : message),
    // A dream or an import takes as long as it takes.
    timeout: -1,
  });
