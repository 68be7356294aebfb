import { DreamdError, type ErrorCode, STATUS_OF } from '../util/errors.js';
import { isObject } from '../util/json.js';
import { LIMITS } from '../util/limits.js';
import type { Api } from './invoke.js';

type Id = string | number | null;

export type RpcResponse = { jsonrpc: '2.0'; id: Id } & (
  | { result: unknown }
  | { error: { code: number; message: string; data?: unknown } }
);

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const SERVER_ERROR = -32000;

const CODE_OF: Partial<Record<ErrorCode, number>> = { invalid_request: INVALID_PARAMS, internal: INTERNAL_ERROR };

const failure = (id: Id, code: number, message: string, data?: unknown): RpcResponse => ({
  jsonrpc: '2.0',
  id,
  error: { code, message, data },
});

const failureFrom = (id: Id, rpcCode: number, { code, message, hint }: DreamdError): RpcResponse =>
  failure(id, rpcCode, message, { code, status: STATUS_OF[code], hint });

export const parseFailure = ({ code, message, hint }: DreamdError): RpcResponse =>
  failureFrom(null, PARSE_ERROR, new DreamdError(code, `Parse error: ${message}`, hint));

const isId = (value: unknown): value is Id => value === null || typeof value === 'string' || typeof value === 'number';

/** Turns any thrown value into an error for the caller, and logs those that are faults of the daemon. */
export type Reporter = (error: unknown) => DreamdError;

async function answer(api: Api, call: unknown, report: Reporter): Promise<RpcResponse | undefined> {
  if (!isObject(call)) return failure(null, INVALID_REQUEST, 'Invalid Request: a call must be an object.');
  const { jsonrpc, id = null, method, params = {} } = call;
  if (jsonrpc !== '2.0' || typeof method !== 'string' || !isId(id) || typeof params !== 'object' || params === null) {
    return failure(
      isId(id) ? id : null,
      INVALID_REQUEST,
      'Invalid Request: send {"jsonrpc": "2.0", "id", "method", "params": {}}.',
    );
  }
  const operation = api.routes.find(({ name }) => name === method);
  let response: RpcResponse;
  if (!operation) response = failure(id, METHOD_NOT_FOUND, `Method not found: ${method}`);
  else if (Array.isArray(params) && params.length > 0)
    response = failure(id, INVALID_PARAMS, 'Invalid params: pass them by name.');
  else {
    try {
      response = { jsonrpc: '2.0', id, result: await api.call({ name: method, params: { ...params } }) };
    } catch (thrown) {
      const error = report(thrown);
      response = failureFrom(id, CODE_OF[error.code] ?? SERVER_ERROR, error);
    }
  }
  return 'id' in call ? response : undefined;
}

/** Answers one call or a batch, which runs in order. Notifications alone get no answer. */
export async function answerRpc(
  api: Api,
  body: unknown,
  report: Reporter,
): Promise<RpcResponse | RpcResponse[] | undefined> {
  if (!Array.isArray(body)) return answer(api, body, report);
  if (body.length === 0) return failure(null, INVALID_REQUEST, 'Invalid Request: the batch is empty.');
  if (body.length > LIMITS.batchCalls)
    return failure(null, INVALID_REQUEST, `The batch is over the limit of ${LIMITS.batchCalls} calls.`);
  const responses: RpcResponse[] = [];
  for (const call of body) {
    const response = await answer(api, call, report);
    if (response) responses.push(response);
  }
  return responses.length > 0 ? responses : undefined;
}
