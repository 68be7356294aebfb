import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Metric } from '../services/metrics.js';

export interface Sample {
  method: string;
  route: string;
  status: number;
  seconds: number;
}

/** The latencies of requests, and the Prometheus text of these and other metrics. */
export class MetricsRegistry {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  private readonly latency = new Histogram({
    name: 'dreamd_request_duration_seconds',
    help: 'How long requests took.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registers: [],
  });

  observe({ seconds, ...labels }: Sample): void {
    this.latency.observe(labels, seconds);
  }

  render(metrics: Metric[]): Promise<string> {
    const registry = new Registry();
    for (const { value, ...description } of metrics) {
      const options = { ...description, registers: [registry] };
      const metric = description.name.endsWith('_total') ? new Counter(options) : new Gauge(options);
      if (typeof value === 'number') metric.inc(value);
      else for (const [labels, reading] of value) metric.inc(labels, reading);
    }
    registry.registerMetric(this.latency);
    return registry.metrics();
  }
}
