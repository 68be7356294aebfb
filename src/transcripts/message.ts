export const ROLES = ['user', 'assistant', 'tool', 'system'] as const;
export type Role = (typeof ROLES)[number];

/** Who wrote a text, whatever role it was sent under. `harness` is text that the agent program injected. */
export const ORIGINS = ['human', 'assistant', 'tool', 'harness'] as const;
export type Origin = (typeof ORIGINS)[number];

export interface Part {
  origin: Origin;
  text: string;
}

/** A message as a format reader yields it. */
export interface IncomingMessage extends Part {
  id: string;
  role: Role;
  line: number;
  speaker?: string | undefined;
  timestamp?: string | undefined;
  /** Inherited from the session that this one was forked from. */
  copied?: boolean;
}

export interface Message extends Part {
  pk: number;
  id: string;
  role: Role;
  speaker: string | null;
  timestamp: string;
  copied: 0 | 1;
  digest: string;
}

export interface Skipped {
  line: number;
  reason: string;
}
