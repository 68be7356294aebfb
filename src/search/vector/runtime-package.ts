import { existsSync } from 'node:fs';
import { join } from 'node:path';

// The ONNX runtime is larger than all the rest of dreamd, so it is no dependency. It is installed when first needed.

/** Later versions have no build for Intel Macs. */
const IS_INTEL_MAC = process.platform === 'darwin' && process.arch === 'x64';

export const RUNTIME = {
  name: 'onnxruntime-node',
  ...(IS_INTEL_MAC ? { version: '1.23.2', downloadBytes: 98e6 } : { version: '1.31.1', downloadBytes: 116e6 }),
};

export const runtimeFolder = (cache: string): string =>
  join(cache, `${RUNTIME.name}-${RUNTIME.version}-${process.platform}-${process.arch}`);

export const hasRuntime = (cache: string): boolean => existsSync(runtimeFolder(cache));
