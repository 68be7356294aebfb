import type { InputOf, OutputOf } from '../../api/operations/index.js';
import type { PageOperation } from '../../api/web-routes.js';
import type { ErrorCode } from '../../util/errors.js';
import { Cell } from './cell.js';
import { storage } from './storage.js';

export type { InputOf, OutputOf, PageOperation };
export type Memory = OutputOf<'memories.get'>;

export class ApiError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint = '',
  ) {
    super(message);
  }
}

const STORED_KEY = 'dreamd-key';

/** This browser's key to the daemon. Null while signed out. */
export const key = new Cell(storage.getItem(STORED_KEY));
/** Why the person was signed out. Empty if they chose to be. */
export const signedOutBecause = new Cell('');

function setKey(value: string | null): void {
  if (value === null) storage.removeItem(STORED_KEY);
  else storage.setItem(STORED_KEY, value);
  key.set(value);
}

// Signing in or out in one tab holds for the others.
addEventListener('storage', () => key.set(storage.getItem(STORED_KEY)));

async function post<Answer>(path: string, secret: string | null, body?: object): Promise<Answer> {
  const headers = { authorization: `Bearer ${encodeURIComponent(secret ?? '')}` };
  const answer = await fetch(path, { method: 'POST', headers, body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => {
      throw new ApiError('unavailable', 'The daemon does not answer.', 'Run "dreamd ui" to start it and sign in.');
    });
  if (!answer.error) return answer;
  const { code, hint } = answer.error.data ?? answer.error;
  throw new ApiError(code, answer.error.message, hint);
}

export async function call<Name extends PageOperation>(method: Name, params: InputOf<Name>): Promise<OutputOf<Name>> {
  const used = key.value;
  try {
    return (await post<{ result: OutputOf<Name> }>('/web/rpc', used, { method, params })).result;
  } catch (error) {
    if (error instanceof ApiError && error.code === 'unauthorized' && used === storage.getItem(STORED_KEY)) {
      signedOutBecause.set('The daemon was restarted, or this sign-in has expired.');
      setKey(null);
    }
    throw error;
  }
}

/** Trades the code of a link from `dreamd ui` for a key, and takes it out of the address bar. */
export async function signInFromLink(): Promise<void> {
  const code = /^#code=(.*)/.exec(location.hash)?.[1];
  if (code === undefined) return;
  history.replaceState(null, '', '/');
  try {
    setKey((await post<{ key: string }>('/web/sign-in', code)).key);
    signedOutBecause.set('');
  } catch (error) {
    signedOutBecause.set((error as ApiError).message);
  }
}

export async function signOut(): Promise<void> {
  const used = key.value;
  signedOutBecause.set('');
  setKey(null);
  // A daemon that does not answer has lost its keys anyway.
  await post('/web/sign-out', used).catch(() => {});
}
