/** How the name of the empty folder starts in which `model.command` runs. */
export const MODEL_FOLDER = 'dreamd-model-run-';

/** A session that was held there is dreamd talking to itself. */
export const isModelFolder = (cwd: string | undefined): boolean =>
  cwd !== undefined && new RegExp(`[/\\\\]${MODEL_FOLDER}\\w{6}$`).test(cwd);
