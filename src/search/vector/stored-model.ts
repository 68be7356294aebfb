/** The state keys for the model that made the stored vectors: the value of the setting, and the hash of the model's files. */
export const STORED_MODEL = { name: 'vectors model', fingerprint: 'vectors fingerprint' };
