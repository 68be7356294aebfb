import { DreamdError } from '../util/errors.js';
import { Recurring } from '../util/recurring.js';
import type { Dreamer, DreamerDependencies } from './dreamer.js';
import { dueScopes } from './due-scopes.js';

/** Starts dreams over the due scopes, at the times of `dream.schedule`. */
export class DreamSchedule extends Recurring {
  constructor(
    dreamer: Pick<Dreamer, 'isBusy' | 'request'>,
    { store, settings, clock, usage, log }: Pick<DreamerDependencies, 'store' | 'settings' | 'clock' | 'usage' | 'log'>,
  ) {
    super(store.db, clock, {
      expression: settings['dream.schedule'],
      key: 'dream due',
      async run() {
        if (dreamer.isBusy) return false;
        usage.flush();
        for (const scope of dueScopes(store.db, settings['dream.minSessions'], clock())) {
          await dreamer.request({ trigger: 'schedule', scope, sessions: null, instructions: null, review: false });
        }
        return true;
      },
      onError: (error) =>
        log[error instanceof DreamdError ? 'info' : 'error']({ err: error }, 'a scheduled dream has to wait'),
    });
  }
}
