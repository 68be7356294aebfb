import { statfsSync } from 'node:fs';

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

/** Some file systems do not say, and are then taken to have room. */
export function freeBytes(folder: string): number {
  try {
    const { blocks, bavail, bsize } = statfsSync(folder);
    return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}
