import { stringify } from 'yaml';
import { z } from 'zod';
import { messageSchema, sessionFields } from '../ingest/formats/dreamd.js';
import { STATUS_OF } from '../util/errors.js';
import { asObject, type JsonObject } from '../util/json.js';
import { VERSION } from '../util/version.js';
import { type Method, type Operation, scopeFields } from './operation.js';
import { OPERATIONS } from './operations/index.js';

const RPC_ONLY = ['messages', 'content'];

const errorBody = z
  .object({ error: z.object({ code: z.enum(Object.keys(STATUS_OF)), message: z.string(), hint: z.string() }) })
  .meta({ id: 'Error' });

const rpcEnvelope = z.object({ jsonrpc: z.literal('2.0'), id: z.union([z.string(), z.number(), z.null()]) });
const rpcError = z.object({ code: z.int(), message: z.string(), data: z.unknown().optional() });
const rpcAnswer = z
  .union([rpcEnvelope.extend({ result: z.looseObject({}) }), rpcEnvelope.extend({ error: rpcError })])
  .meta({ id: 'RpcAnswer' });

const json = (schema: JsonObject): JsonObject => ({ 'application/json': { schema } });

/** Builds the OpenAPI document from the operation table. */
class Document {
  readonly components: JsonObject = {};

  /** Outputs are described as open, since later versions may add fields. */
  schema(type: z.ZodType): JsonObject {
    const tidy = (key: string, value: unknown): unknown => {
      if (key === '$ref') return String(value).replace('$defs', 'components/schemas');
      return key === '$schema' || (typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER)
        ? undefined
        : value;
    };
    const { $defs, properties } = JSON.parse(JSON.stringify(z.toJSONSchema(z.object({ type }), { io: 'input' }), tidy));
    Object.assign(this.components, $defs);
    return properties.type;
  }

  responses(status: number, content: JsonObject): JsonObject {
    const error = json(this.schema(errorBody));
    return {
      [status]: { description: 'Success', content },
      '4XX': { description: 'A refused request', content: error },
      '5XX': { description: 'A fault of the daemon, its disk or a service that it calls', content: error },
    };
  }

  route(operation: Operation, method: Method): JsonObject {
    const fields = Object.entries<z.ZodType>(operation.input.shape).filter(
      ([name]) => !operation.takesFile || !RPC_ONLY.includes(name),
    );
    const isInPath = (name: string): boolean => operation.path.includes(`{${name}}`);
    const isInBody = (name: string): boolean =>
      (method === 'POST' || method === 'PATCH') && !operation.takesFile && !isInPath(name);
    const parameters = fields
      .filter(([name]) => !isInBody(name))
      .map(([name, type]) => {
        const { description, ...schema } = this.schema(type);
        return {
          name,
          in: isInPath(name) ? 'path' : 'query',
          description,
          required: !type.safeParse(undefined).success,
          schema,
        };
      });
    const body = z.strictObject(Object.fromEntries(fields.filter(([name]) => isInBody(name))));
    const text = 'format' in operation.input.shape &&
      !operation.takesFile && { 'text/plain': { schema: { type: 'string' } } };
    return {
      operationId: method === operation.methods[0] ? operation.name : `${operation.name}.${method.toLowerCase()}`,
      summary: operation.summary,
      parameters: parameters.length > 0 ? parameters : undefined,
      requestBody: operation.takesFile
        ? this.transcriptBody()
        : Object.keys(body.shape).length > 0
          ? { required: !body.safeParse({}).success, content: json(this.schema(body)) }
          : undefined,
      responses: this.responses(operation.status ?? 200, { ...json(this.schema(operation.output)), ...text }),
    };
  }

  private transcriptBody(): JsonObject {
    const file = {
      schema: { type: 'string', format: 'binary', description: "An agent's own file: plain, gzip or zstd." },
    };
    return {
      required: true,
      content: {
        ...json(this.schema(sessionFields.extend({ messages: z.array(messageSchema) }))),
        'application/octet-stream': file,
      },
    };
  }
}

export function openApiDocument(): JsonObject {
  const document = new Document();
  const health = z.object({
    ok: z.boolean(),
    version: z.string(),
    pid: z.int().optional(),
    proof: z.string().optional(),
  });
  const challenge = {
    name: 'challenge',
    in: 'query',
    description: 'Any text. The answer then has `pid` and `proof`.',
    schema: { type: 'string' },
  };
  const anyCalls = json({ type: ['object', 'array'] });
  const unreadable = {
    description: 'An empty or unreadable body',
    content: json(document.schema(z.union([rpcAnswer, errorBody]))),
  };
  const paths: JsonObject = {
    '/health': {
      get: {
        operationId: 'health',
        summary: 'Whether the daemon answers',
        security: [],
        parameters: [challenge],
        responses: document.responses(200, json(document.schema(health))),
      },
    },
    '/openapi.yaml': {
      get: {
        operationId: 'openapi',
        summary: 'This document',
        security: [],
        responses: document.responses(200, { 'application/yaml': { schema: { type: 'string' } } }),
      },
    },
    '/metrics': {
      get: {
        operationId: 'metrics',
        summary: 'Latency, queues, dreams and spend, for Prometheus',
        responses: document.responses(200, { 'text/plain': { schema: { type: 'string' } } }),
      },
    },
    '/mcp': {
      post: {
        operationId: 'mcp',
        summary: "MCP over streamable HTTP. The query names the caller's scope",
        parameters: Object.keys(scopeFields).map((name) => ({ name, in: 'query', schema: { type: 'string' } })),
        requestBody: { required: true, content: anyCalls },
        responses: {
          ...document.responses(200, { ...anyCalls, 'text/event-stream': { schema: { type: 'string' } } }),
          400: unreadable,
        },
      },
    },
    '/rpc': {
      post: {
        operationId: 'rpc',
        summary: 'JSON-RPC 2.0. A method is an operationId of this file, with its parameters by name',
        requestBody: { required: true, content: anyCalls },
        responses: {
          ...document.responses(200, json(document.schema(z.union([rpcAnswer, z.array(rpcAnswer)])))),
          204: { description: 'Only notifications were sent' },
          400: unreadable,
        },
      },
    },
  };
  for (const operation of OPERATIONS) {
    for (const method of operation.methods) {
      paths[operation.path] = {
        ...asObject(paths[operation.path]),
        [method.toLowerCase()]: document.route(operation, method),
      };
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'dreamd', version: VERSION, description: 'A local memory daemon for AI coding agents.' },
    servers: [{ url: 'http://127.0.0.1:7627' }],
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, schemas: document.components },
  };
}

export function openApiYaml(): string {
  return `# Generated from src/api/operations by "npm run generate".\n${stringify(openApiDocument(), { aliasDuplicateObjects: false, lineWidth: 120 })}`;
}
