import type { Settings } from './settings.js';

/** Warns of each schedule with both a day of the month and a weekday. node-cron requires both, and cron only one. */
export const scheduleCautions = (settings: Settings): string[] =>
  (['dream.schedule', 'sync.schedule'] as const).flatMap((key) => {
    const [day = '*', , weekday = '*'] = settings[key].split(/\s+/).slice(-3);
    if (/^[*?]/.test(day) || /^[*?]/.test(weekday)) return [];
    return `${key} runs only when the day of the month and the weekday both match, where cron runs on either.`;
  });
