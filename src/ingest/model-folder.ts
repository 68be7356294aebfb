/** The prefix of the name of the empty folder in which `model.command` runs. */
export const MODEL_FOLDER = 'dreamd-model-run-';

/** A session in such a folder is one of dreamd's own model calls. */
export const isModelFolder = (cwd: string | undefined): boolean =>
  cwd !== undefined && new RegExp(`[/\\\\]${MODEL_FOLDER}\\w{6}$`).test(cwd);
