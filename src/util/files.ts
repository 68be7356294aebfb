import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { DreamdError, explain, systemCode } from './errors.js';
import { newId } from './ids.js';

export const TEMP_FILE = /^\.dreamd-[0-9a-f]{12}\.tmp$/;

export const makeFolder = (path: string): void => void mkdirSync(path, { recursive: true, mode: 0o700 });

/** Makes a private empty file, unless there is one. It never opens one that exists, which would drop this process's locks on it. */
export function touch(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (systemCode(error) !== 'EEXIST') throw error;
  }
}

export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** For a write that is not worth failing for, on a disk that is full or read-only. */
export function ifStorageAllows(write: () => unknown): void {
  try {
    write();
  } catch (error) {
    if (explain(error).code !== 'storage_failed') throw error;
  }
}

export const isAbsent = (error: unknown): boolean => /^(ENOENT|ENOTDIR|ENAMETOOLONG)$/.test(systemCode(error) ?? '');

export function encodingOf(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

function decodeFile(path: string, fatal: boolean): string | null {
  try {
    const bytes = readFileSync(path);
    return new TextDecoder(encodingOf(bytes), { ignoreBOM: true, fatal }).decode(bytes);
  } catch (error) {
    if (isAbsent(error)) return null;
    throw systemCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? new NotUnicode(path) : error;
  }
}

export class NotUnicode extends DreamdError {
  constructor(path: string) {
    super('conflict', `${path} is not UTF-8 text, so it is left as it is.`, 'Save it as UTF-8.');
  }
}

/** The text of a file, with its byte order mark if it has one, or null if there is no such file. */
export const readText = (path: string): string | null => decodeFile(path, false);

/** The same, for a file that will be written back. Throws `NotUnicode` where that would destroy bytes. */
export const readTextExactly = (path: string): string | null => decodeFile(path, true);

export function bytesAt(path: string, start: number, end: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Drops a byte order mark and makes every line end in LF. */
export const plainLines = (text: string): string => text.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');

/** YAML that was copied from a web page has no-break spaces in its indentation and after its keys. */
export const plainYaml = (text: string): string =>
  plainLines(text).replace(/(?<![^\n])[ \u00a0-]*(?:[\w.-]+[ \u00a0]*:[ \u00a0]*)?/g, (opening) =>
    opening.replaceAll('\u00a0', ' '),
  );

/** Writes the content beside `path`, ready to be renamed over it. */
export function stage(path: string, content: string, flush: boolean): string {
  makeFolder(dirname(path));
  const temp = join(dirname(path), `${newId('.dreamd-')}.tmp`);
  try {
    writeFileSync(temp, content, { mode: 0o600, flush });
  } catch (error) {
    rmSync(temp, { force: true });
    throw error;
  }
  return temp;
}

export function writeAtomically(path: string, content: string, flush = true): void {
  renameSync(stage(path, content, flush), path);
}

export function flushFile(path: string, flags = 'r+'): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Makes the renames in a folder survive a power cut. Windows cannot open folders. */
export function flushFolder(path: string): void {
  if (process.platform !== 'win32') flushFile(path, 'r');
}
