export const ROLES = ['user', 'assistant', 'tool', 'system'] as const;
export type Role = (typeof ROLES)[number];

/** Who wrote a text, whatever role it was sent under. `harness` is text that the agent program injected. */
export const ORIGINS = ['human', 'assistant', 'tool', 'harness'] as const;
export type Origin = (typeof ORIGINS)[number];

/** The structure of a message's tool calls and results. A call's input and a result's output are in the text. */
export interface ToolUse {
  calls?: { id?: string | undefined; name: string }[];
  /** `call` is the id of the call that it answers. */
  results?: { call?: string | undefined; failed: boolean }[];
}

export interface Part {
  origin: Origin;
  text: string;
  tools?: ToolUse | undefined;
}

/** Takes back a message and all after it, or a number of the last turns. */
export type Rewind = { message: string } | { turns: number };

/** A message as a format reader yields it. */
export interface IncomingMessage extends Part {
  id: string;
  role: Role;
  line: number;
  speaker?: string | undefined;
  timestamp?: string | undefined;
  /** Inherited from the session that this one was forked from. */
  copied?: boolean;
  /** For a prompt in a transcript that is a tree: see `Tree`. */
  parents?: string[] | undefined;
  rewinds?: Rewind | undefined;
}

export interface Message extends Omit<Part, 'tools'> {
  pk: number;
  id: string;
  role: Role;
  speaker: string | null;
  timestamp: string;
  copied: 0 | 1;
  /** Not 0 if the person took it back. */
  rewound: number;
  digest: string;
  /** A `ToolUse` as JSON. Read it with `toolUseOf`. */
  tools: string | null;
}

/** An option that the person picked: their decision, in the agent's words. */
export const isChoice = ({ role, origin }: Pick<Message, 'role' | 'origin'>): boolean =>
  role === 'user' && origin === 'assistant';

/** Why a message teaches nothing, whatever it says. */
export const exclusionReason = ({ copied, rewound }: Message): string | undefined =>
  copied ? 'copied from an earlier session' : rewound ? 'taken back by a rewind' : undefined;

export interface Skipped {
  line: number;
  reason: string;
}
