import type { Env } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';

export interface ProviderOptions {
  settings: Settings;
  env: Env;
  /** `model.command`, or else the provider's own program. Empty if there is neither. */
  command: string[];
}
