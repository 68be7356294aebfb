import type { FastifyInstance } from 'fastify';
import type { Parts } from './operation.js';

export function addMetricsRoute(_app: FastifyInstance, _parts: Parts): void {}
