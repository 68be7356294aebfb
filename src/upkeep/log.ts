import { destination, type Logger, pino } from 'pino';
import type { Home } from '../base/home.js';
import type { Settings } from '../base/settings.js';

export const createLog = (_home: Home, settings: Settings): Logger =>
  pino(
    { level: settings['log.level'], base: null, timestamp: pino.stdTimeFunctions.isoTime },
    destination({ dest: 2, sync: true }),
  );
