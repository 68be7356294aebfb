import type { FastifyInstance } from 'fastify';
import type { Metrics, Sample } from './metrics-registry.js';
import type { Services } from './services.js';

const MAX_WAITING = 2000;

/** prom-client is loaded at the first scrape, or once many samples wait, so that a daemon starts quickly and idles small. */
export function addMetricsRoute(app: FastifyInstance, parts: Services): void {
  const waiting: Sample[] = [];
  let loading: Promise<Metrics> | undefined;
  const caughtUp = async (): Promise<Metrics> => {
    const samples = waiting.splice(0);
    loading ??= import('./metrics-registry.js').then(({ createMetrics }) => createMetrics(parts));
    const metrics = await loading;
    for (const sample of samples) metrics.observe(sample);
    return metrics;
  };

  // By route and never by URL, which may hold a user's text and has no end of values.
  app.addHook('onResponse', ({ method, routeOptions }, { statusCode, elapsedTime }, done) => {
    waiting.push({ method, route: routeOptions.url ?? 'none', status: statusCode, seconds: elapsedTime / 1000 });
    // If it cannot be loaded, the next scrape says why.
    if (waiting.length >= MAX_WAITING) caughtUp().catch(() => undefined);
    done();
  });

  app.get('/metrics', async (_request, reply) => {
    const { registry } = await caughtUp();
    const text = await registry.metrics();
    return reply.type(registry.contentType).send(text);
  });
}
