// One type check covers the page and the daemon, and in it the browser's `performance` hides Node's.
interface Performance extends Pick<typeof import('node:perf_hooks').performance, 'eventLoopUtilization'> {}
