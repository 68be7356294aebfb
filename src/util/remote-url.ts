/** Whether git will read it as an address or a path, and neither as an option nor as a program ("ext::..."). */
export function isRemoteUrl(url: string): boolean {
  if (/^-|^[\w+.-]*::|\p{Cc}|^\s*$/u.test(url)) return false;
  const scheme = /^([\w+.-]+):\/\//.exec(url)?.[1];
  if (scheme !== undefined && !/^(?:https?|ssh|git|file)$/.test(scheme)) return false;
  return !/^(?:\w+:\/\/(?:[^/]*@)?|[^/:]*@)\[?-/.test(url);
}

/** As git tells them apart: "host:path" has its colon before any slash. */
export const isLocalPath = (url: string): boolean => /^(?:[A-Za-z]:[/\\]|[^:]*(?:\/|$))/.test(url) && isRemoteUrl(url);

export const A_REMOTE = 'an https, ssh, git or file URL, host:path, or a path';

// Up to the last "@", since a password may hold any character. A query may hold a token.
const USER = /(?<=^[\w+.-]+:\/\/(?!\/)).*@|^[^/@:]*:(?!\/\/).*@(?=[^/]*:)/s;
const QUERY = /(?<=^https?:\/\/[^?]*)\?.*/s;

export const withoutCredentials = (url: string): string => url.replace(USER, '').replace(QUERY, '');

/** The parts of a URL that no message may repeat, longest first. */
export function credentialsIn(url: string): string[] {
  const user = USER.exec(url)?.[0].slice(0, -1) ?? '';
  const query = QUERY.exec(url.replace(USER, ''))?.[0].slice(1) ?? '';
  return [user, query, ...user.split(/[:/@]/)].filter((part) => part.length > 3).sort((a, b) => b.length - a.length);
}
