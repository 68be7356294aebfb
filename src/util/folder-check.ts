/** A check of up to this many folders is cheap enough to make every time. */
const FEW_FOLDERS = 20;
const REUSE_MS = 5000;

/**
 * Keeps the result of a check that asks the disk about many folders, for a few seconds. Nothing tells dreamd when such a
 * folder changes, and the web page asks for the status after every write.
 */
export class FolderCheck<Result> {
  private last: { at: number; inputs: unknown[]; result: Result } | undefined;

  /** `inputs` is all that the result depends on besides the disk. A change in it is seen at once. */
  run(folderCount: number, inputs: unknown[], check: () => Result): Result {
    const { last } = this;
    const now = performance.now();
    if (last && folderCount > FEW_FOLDERS && now - last.at < REUSE_MS && sameItems(last.inputs, inputs))
      return last.result;
    this.last = { at: now, inputs, result: check() };
    return this.last.result;
  }
}

export const sameItems = (a: unknown[], b: unknown[]): boolean =>
  a.length === b.length && a.every((item, at) => item === b[at]);
