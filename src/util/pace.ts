import { yieldToEventLoop } from './time.js';

const SLICE_MS = 5;

/** For a long loop: await the result in each round, and it lets waiting requests through every few milliseconds. */
export function timeSlicer(): () => Promise<void> | undefined {
  let sliceStartedAt = performance.now();
  const pause = async (): Promise<void> => {
    await yieldToEventLoop();
    sliceStartedAt = performance.now();
  };
  return () => (performance.now() - sliceStartedAt > SLICE_MS ? pause() : undefined);
}
