import type { IncomingMessage } from '../../storage/messages/types.js';
import type { JsonObject } from '../../util/json.js';

/** What a transcript says about its session. */
export interface SessionFacts {
  session?: string | undefined;
  project?: string | undefined;
  cwd?: string | undefined;
  /** Stands in for `cwd` if neither the caller nor the file names a project. */
  defaultCwd?: string | undefined;
  /** The SHA-256 of the folder, which is all that Gemini CLI records of it. */
  cwdHash?: string | undefined;
  remote?: string | undefined;
  subagent?: string | undefined;
  agent?: string | undefined;
  ended?: boolean | undefined;
  extract?: boolean | undefined;
  /** The session that started this one as a sub-agent. */
  parent?: string | undefined;
  /** What sent the prompts, if it was not a person at the agent's own keyboard. */
  drivenBy?: 'script' | 'sdk' | undefined;
  /** A sub-agent's thread, in a format that only shows this by the file's path. */
  hasNoPerson?: boolean;
}

export interface Sink {
  readonly facts: SessionFacts;
  add(message: IncomingMessage): void;
  skip(line: number, reason: string): void;
  /** Agents add record types often. One that is not known is counted, and is no error. */
  countUnknown(type: unknown): void;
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
  /** A large value comes in slices. `before` is how many messages the earlier ones held. */
  read(document: unknown, sink: Sink, before: number): void;
}

/** A format that is not JSON. */
export interface TextFormat {
  name: string;
  recognises(lines: string[]): boolean;
  read(lines: string[], sink: Sink): void;
}
