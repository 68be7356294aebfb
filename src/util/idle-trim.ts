import { getHeapStatistics } from 'node:v8';

const LOOK_MS = 5000;
/** The share of the time for which an idle event loop may have worked. */
const IDLE_SHARE = 0.002;
const WORTH_TRIMMING_BYTES = 8e6;

async function collectGarbage(): Promise<void> {
  // The one call by which Node 20 also shrinks the heap. A session within the process opens no port.
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  setImmediate(() => session.disconnect());
}

/** V8 keeps the heap that a start or an import needed. This gives it back to the system once this thread is idle. */
export function trimWhenIdle(): void {
  let lastLook = performance.eventLoopUtilization();
  let trimmedTo = 0;
  const timer = setInterval(async () => {
    const { utilization } = performance.eventLoopUtilization(lastLook);
    lastLook = performance.eventLoopUtilization();
    // Not the process's RSS, or each thread would collect for the other's growth too.
    const { total_physical_size: heap, external_memory: buffers } = getHeapStatistics();
    const size = heap + buffers;
    trimmedTo = Math.min(trimmedTo, size);
    if (utilization > IDLE_SHARE || size < trimmedTo + WORTH_TRIMMING_BYTES) return;
    trimmedTo = size;
    // A Node that was built without the inspector keeps its heap.
    await collectGarbage().catch(() => clearInterval(timer));
  }, LOOK_MS).unref();
}
