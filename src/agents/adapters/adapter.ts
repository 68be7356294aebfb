import type { Env, Home } from '../../config/home.js';
import type { JsonObject } from '../../util/json.js';
import type { Entry } from '../config-edit.js';

/** A file that the user shares with dreamd, which adds entries to it. */
export interface ConfigFile {
  path: string;
  entries: Entry[];
}

/** A script that is all dreamd's, for an agent that loads code instead of running hooks. */
export interface PluginFile {
  path: string;
  content: string;
}

/** Where an agent writes transcripts. The patterns are for paths from `root`. */
export interface TranscriptLayout {
  root(env: Env): string;
  /** The folders to watch. Never one for each session. */
  folders: RegExp;
  files: RegExp;
}

/** How an agent takes the opening context, and what becomes of it. */
export interface ContextHandling {
  servedAt: 'start' | 'prompt';
  /** How much of a hook's text it keeps. */
  maxBytes: number;
  /** Whether a resumed session still has it. */
  survivesResume: boolean;
  /** `restarts`: the agent fires its session-start hook again. */
  compaction: 'restarts' | 'keeps it' | 'drops it';
}

export interface CommandResult {
  output: string;
  /** Undefined where the agent does not say. */
  failed: boolean | undefined;
}

/** All that dreamd knows about one agent program. */
export interface AgentAdapter {
  /** Its name on the PATH, if that tells it from other programs. */
  program?: string;
  /** The folder of its settings. */
  folder(env: Env): string;
  /** Where its past sessions and its own memory may be. */
  history(env: Env): string[];
  /** Absent if only hooks hand its sessions over. */
  transcripts?: TranscriptLayout;
  /** Its transcripts do not say where the session ran, so its hook's word counts. */
  transcriptLacksFolder?: true;
  /** It may write a turn to its transcript only after the hook for the turn's end has returned. */
  writesLate?: true;
  /** The events that reach dreamd's hook, by the names that they have there. */
  events: string[];
  hooks(home: Home, env: Env): ConfigFile | PluginFile;
  /** The file with the MCP server, whose entry is the last. */
  server(home: Home, env: Env): ConfigFile;
  /** What only the user may do. */
  approval?: string;
  /** For an agent that has each hook approved: the hash that is on record, by event. */
  approvedHooks?(home: Home, env: Env): Map<string, string>;
  context: ContextHandling;
  /** The instruction files that it loads whole in this folder. When in doubt leave one out: a rule is then served twice. */
  instructionFiles(cwd: string, env: Env): string[];
  /** It also loads the files that those name as `@path`. */
  followsImports?: true;
  /** How much of them it keeps, if not all. */
  instructionBytes?: number;
  /** Reads what its hook is told of a shell command. */
  commandResult(result: unknown): CommandResult;
  /** What a hook prints to inject text, if not `hookSpecificOutput.additionalContext`. */
  reply?(text: string): JsonObject;
}

export const isPlugin = (file: ConfigFile | PluginFile): file is PluginFile => 'content' in file;
