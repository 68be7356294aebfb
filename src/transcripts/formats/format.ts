import type { JsonObject } from '../../base/json.js';
import type { IncomingMessage } from '../message.js';

/** What a transcript says about its session. */
export interface SessionFacts {
  session?: string | undefined;
  project?: string | undefined;
  cwd?: string | undefined;
  /** Stands in for `cwd` if neither the caller nor the file names a project. */
  defaultCwd?: string | undefined;
  remote?: string | undefined;
  subagent?: string | undefined;
  agent?: string | undefined;
  ended?: boolean | undefined;
  extract?: boolean | undefined;
  /** Run by a script, with no person at the keyboard. */
  scripted?: boolean;
}

export interface Sink {
  readonly facts: SessionFacts;
  add(message: IncomingMessage): void;
  skip(line: number, reason: string): void;
}

export interface RecordReader {
  read(record: JsonObject, line: number): void;
  end?(): void;
}

/** A format of JSON Lines, read as a stream. */
export interface LineFormat {
  name: string;
  recognises(record: JsonObject): boolean;
  open(sink: Sink): RecordReader;
}

/** A format that is one JSON value. Its "lines" are the positions of its messages, from 1. */
export interface DocumentFormat {
  name: string;
  recognises(document: unknown): boolean;
  read(document: unknown, sink: Sink): void;
}
