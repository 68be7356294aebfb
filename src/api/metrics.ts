import type { FastifyInstance } from 'fastify';
import type { Metric } from '../services/metrics.js';
import type { MetricsRegistry, Sample } from './metrics-registry.js';

const MAX_WAITING = 2000;

/** prom-client is loaded at the first scrape, or once many samples wait, so that a daemon starts quickly and idles small. */
export function addMetricsRoute(app: FastifyInstance, readMetrics: () => Promise<Metric[]>): void {
  const waiting: Sample[] = [];
  let loading: Promise<MetricsRegistry> | undefined;
  const updatedRegistry = async (): Promise<MetricsRegistry> => {
    const samples = waiting.splice(0);
    loading ??= import('./metrics-registry.js').then(({ MetricsRegistry }) => new MetricsRegistry());
    const registry = await loading;
    for (const sample of samples) registry.observe(sample);
    return registry;
  };

  // By route and never by URL, which may hold a user's text and has no end of values.
  app.addHook('onResponse', ({ method, routeOptions }, { statusCode, elapsedTime }, done) => {
    waiting.push({ method, route: routeOptions.url ?? 'none', status: statusCode, seconds: elapsedTime / 1000 });
    // If it cannot be loaded, the next scrape says why.
    if (waiting.length >= MAX_WAITING) updatedRegistry().catch(() => undefined);
    done();
  });

  app.get('/metrics', async (_request, reply) => {
    const registry = await updatedRegistry();
    const text = await registry.render(await readMetrics());
    return reply.type(registry.contentType).send(text);
  });
}
