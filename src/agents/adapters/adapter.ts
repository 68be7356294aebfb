import type { Env, Home } from '../../config/home.js';
import type { JsonObject } from '../../util/json.js';
import type { Entry } from '../config-files/edit.js';

/** A file that the user shares with dreamd, which adds entries to it. */
export interface ConfigFile {
  path: string;
  entries: Entry[];
}

/** A script that belongs to dreamd alone, for an agent that loads code instead of running hooks. */
export interface PluginFile {
  path: string;
  content: string;
}

/** Where an agent writes transcripts. The patterns are for paths from `root`. */
export interface TranscriptLayout {
  root(env: Env): string;
  /** The folders to watch. It must not match a folder for each session, as that would take too many watches. */
  folders: RegExp;
  files: RegExp;
}

/** How an agent takes the opening context, and what becomes of it. */
export interface ContextHandling {
  servedAt: 'start' | 'prompt';
  /** How much of a hook's text the agent keeps. */
  maxBytes: number;
  /** Whether a resumed session still has the context. */
  survivesResume: boolean;
  /** What a compaction does to the context. `reopened`: the agent fires its session-start hook again. */
  compaction: 'reopened' | 'kept' | 'dropped';
}

export interface CommandResult {
  output: string;
  /** Undefined where the agent does not say. */
  failed: boolean | undefined;
}

/** All that dreamd knows about one agent program. */
export interface AgentAdapter {
  /** Its name on the PATH, if that name is distinctive enough to identify it. */
  program?: string;
  /** The folder of its settings. */
  folder(env: Env): string;
  /** Where its past sessions and its own memory may be. */
  history(env: Env): string[];
  /** Absent if its transcripts are not watched, and arrive only through hooks. */
  transcripts?: TranscriptLayout;
  /** Its transcripts do not say where the session ran, so the folder that its hook reports is used. */
  transcriptLacksFolder?: true;
  /** It may write a turn to its transcript only after the hook for the turn's end has returned. */
  writesLate?: true;
  /** The events that reach dreamd's hook, under the names that the hook receives. */
  events: string[];
  hooks(home: Home, env: Env): ConfigFile | PluginFile;
  /** The file that declares the MCP server. The server must be its last entry. */
  server(home: Home, env: Env): ConfigFile;
  /** Tells the user of an approval that only they can give. */
  approval?: string;
  /** For an agent whose hooks need approval: the hash under which each event's hook was approved. */
  approvedHooks?(home: Home, env: Env): Map<string, string>;
  context: ContextHandling;
  /**
   * The instruction files that it loads whole in this folder. If in doubt, leave a file out: at worst a rule is served
   * twice.
   */
  instructionFiles(cwd: string, env: Env): string[];
  /** It also loads the files that those name as `@path`. */
  followsImports?: true;
  /** How much of them it keeps, if not all. */
  instructionBytes?: number;
  /** Parses the result of a shell command, as its hook receives it. */
  commandResult(result: unknown): CommandResult;
  /** What a hook prints to inject text, if not `hookSpecificOutput.additionalContext`. */
  reply?(text: string): JsonObject;
}

export const isPlugin = (file: ConfigFile | PluginFile): file is PluginFile => 'content' in file;
