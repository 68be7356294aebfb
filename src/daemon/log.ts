import { writeSync } from 'node:fs';
import { type Logger, pino } from 'pino';
import type { Home } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import { rotateLog } from './log-file.js';

const STDERR = 2;

/** Writes to stderr, which for a background daemon is the home's log file. */
export function createLog(home: Home, settings: Settings): Logger {
  let lost = 0;
  const write = (line: string): void => {
    rotateLog(home);
    try {
      writeSync(STDERR, line);
      lost = 0;
    } catch {
      // A full disk or a closed terminal must not end the daemon, nor pile up lines in its memory.
      lost++;
    }
  };
  const mixin = (): object => (lost > 0 ? { linesLost: lost } : {});
  return pino({ level: settings['log.level'], base: null, timestamp: pino.stdTimeFunctions.isoTime, mixin }, { write });
}
