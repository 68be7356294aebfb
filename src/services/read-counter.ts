import type { Usage } from '../context/usage.js';

/** Comes with each call that reads for a caller, since the reads of the web page do not count as recalls. */
export type ReadCounter = Pick<Usage, 'countRead'>;
