import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { DreamdError } from '../util/errors.js';
import { digest } from '../util/ids.js';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export const hostInUrl = (host: string): string => (host.includes(':') ? `[${host}]` : host);

/** A web page can make a browser call this port, under the page's own origin or under a name that it has rebound. */
export function checkSource({ headers, socket }: IncomingMessage, configuredHost: string): void {
  const ownNames = [
    ...LOOPBACK,
    hostInUrl(configuredHost),
    hostInUrl(socket.localAddress?.replace(/^::ffff:/, '') ?? ''),
  ];
  const host = headers.host?.toLowerCase() ?? '';
  if (!host || !ownNames.some((name) => name.toLowerCase() === host.replace(/:\d+$/, ''))) {
    throw new DreamdError('forbidden', 'The Host header does not name this daemon.', 'Use the url in daemon.json.');
  }
  const ownOrigins = [host, ...LOOPBACK.map((name) => `${name}:${socket.localPort}`)].map((name) => `http://${name}`);
  if (headers.origin !== undefined && !ownOrigins.includes(headers.origin.toLowerCase())) {
    throw new DreamdError(
      'forbidden',
      'Requests from another Origin are refused.',
      'Call dreamd from a program, not from a web page.',
    );
  }
}

export const bearerOf = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];

export function checkToken(request: IncomingMessage, token: string): void {
  const given = bearerOf(request);
  if (given && timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(token)))) return;
  throw new DreamdError(
    'unauthorized',
    given ? "The bearer token is not this daemon's." : 'The Authorization header with the bearer token is missing.',
    'The token is in the dreamd home. With curl, add: -K ~/.dreamd/curlrc',
  );
}
