import { createHash, randomBytes } from 'node:crypto';

export const digest = (text: string, length = 32): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

/** Ids hold no words, so that a path or a journal row never outlives a purge with part of the text. */
export const newId = (prefix: string): string => prefix + randomBytes(6).toString('hex');
