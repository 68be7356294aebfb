import { realpathSync } from 'node:fs';
import path, { type PlatformPath } from 'node:path';

/** Windows takes either slash, and ignores letter case: editors differ even on that of the drive. */
const comparable = (name: string, platform: PlatformPath): string =>
  platform.sep === '/' ? name : name.replaceAll('\\', '/').toLowerCase();

/** For absolute paths without `..`. It does not look at the disk. */
export const isSamePath = (a: string, b: string, platform: PlatformPath = path): boolean =>
  comparable(a, platform) === comparable(b, platform);

/** Whether `inner` is the folder or lies under it. For absolute paths without `..`. It does not look at the disk. */
export const isWithin = (folder: string, inner: string, platform: PlatformPath = path): boolean =>
  `${comparable(inner, platform)}/`.startsWith(`${comparable(folder, platform).replace(/\/$/, '')}/`);

/**
 * Whether a walk that has come through `parent` should enter its link `name`. It should not if the link is broken, or
 * leads to `root` or another folder on the way to `parent`, or above one of them: the walk would never end.
 */
export function isLinkToEnter(root: string, parent: string, name: string): boolean {
  try {
    const target = realpathSync(path.join(parent, name));
    for (let folder = parent; !isWithin(target, realpathSync(folder)); folder = path.dirname(folder))
      if (folder.length <= root.length) return true;
    return false;
  } catch {
    return false;
  }
}
