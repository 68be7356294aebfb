// What an agent runs on each event: dreamd-hook.cjs <agent> [--home <folder>], with the event on stdin.
// It starts on every turn, so it is one CommonJS file that loads only Node's modules. It always exits 0, within two
// seconds. The daemon decides what an event means; this file only makes sure that none is lost.
import fs = require('node:fs');
import path = require('node:path');

type Json = Record<string, unknown>;
type Env = Record<string, string | undefined>;
type Daemon = { url: string; token: string };

/** Counted from the start of the process. */
const DEADLINE_MS = 1750;
const POLL_MS = 40;
/** For this long after one hook has started the daemon, others wait instead of starting more. */
const STARTING_MS = 10_000;
const MAX_PROMPT_CHARS = 8000;
/** A tool's argument or output is cut to this many characters from each end. */
const TOOL_TEXT_CHARS = 12_000;
// Cursor spells the same events with a small first letter.
const WANTS_CONTEXT = /^(?:SessionStart|SubagentStart|UserPromptSubmit|BeforeAgent)$/i;
const AFTER_TOOL = /^(?:PostToolUse|PostToolUseFailure|AfterTool)$/i;
/**
 * The environment variables that a daemon needs, by purpose. None is a key, since the daemon outlives the agent and
 * must not keep the agent's keys. A name that ends in `_` is a prefix.
 */
const DAEMON_VARIABLES = {
  settings: 'DREAMD_',
  account: 'HOME PATH USER LOGNAME SHELL TZ LANG LANGUAGE LC_ TMPDIR',
  folders: 'XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME HF_HOME',
  windows: 'SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH',
  windowsFolders: 'APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86)',
  versionManagers: 'VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR',
  proxies: 'HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NODE_USE_ENV_PROXY',
  certificates: 'NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE',
  ssh: 'SSH_AUTH_SOCK GIT_SSH GIT_SSH_COMMAND GIT_SSH_VARIANT',
  git: 'GIT_SSL_ GIT_PROXY_ GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH',
  keyrings: 'DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR GNUPGHOME PASSWORD_STORE_DIR GCM_CREDENTIAL_STORE GH_CONFIG_DIR',
  agents: 'CLAUDE_CONFIG_DIR CLAUDE_CODE_GIT_BASH_PATH CODEX_HOME CODEX_CA_CERTIFICATE GEMINI_CLI_HOME',
  aws: 'CLAUDE_CODE_USE_ AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION AWS_CONFIG_FILE AWS_CA_BUNDLE',
  google: 'GOOGLE_GENAI_USE_ GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS',
  vertex: 'ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION',
};

const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

function homeFrom(args: string[]): string {
  const given = args.includes('--home') ? args[args.indexOf('--home') + 1] : process.env.DREAMD_HOME;
  return path.resolve(
    (given || '~/.dreamd').replace(/^~(?=$|[/\\])/, () => process.env.HOME || require('node:os').homedir()),
  );
}

function read(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

function writeJson(folder: string, name: string, value: Json): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const temp = path.join(folder, `.${process.pid}`);
  fs.writeFileSync(temp, JSON.stringify(value), { mode: 0o600 });
  fs.renameSync(temp, path.join(folder, `${name.replace(/[^\w-]/g, '_').slice(-200)}.json`));
}

/** Some agents never close stdin, so this takes the first complete value. */
function readEvent(): Promise<Json> {
  return new Promise((resolve, reject) => {
    let input = '';
    process.stdin.setEncoding('utf8');
    process.stdin.on('error', reject).on('end', () => reject(new Error('stdin held no JSON event')));
    process.stdin.on('data', (chunk: string) => {
      input += chunk;
      // A tool's output may be megabytes, which must not be searched again for each chunk.
      if (!/\n|\}\s*$/.test(chunk)) return;
      for (const candidate of [input, input.slice(0, input.indexOf('\n') + 1)]) {
        try {
          if (candidate.trimEnd().endsWith('}')) resolve(JSON.parse(candidate.trim()));
        } catch {
          // More is on its way.
        }
      }
    });
  });
}

/**
 * Sends HTTP/1.0 on a plain socket, where the answer ends when the connection closes. Loading node:http would take
 * longer than the rest of this file, and its default agent may use a proxy, which would see the token.
 */
function send(url: string, target: string, token?: string, body?: Json): Promise<Json> {
  const net: typeof import('node:net') = require('node:net');
  const { host, hostname, port } = new URL(url);
  const content = body ? JSON.stringify(body) : '';
  const head = [`${body ? 'POST' : 'GET'} ${target} HTTP/1.0`, `Host: ${host}`];
  if (token) head.push(`Authorization: Bearer ${token}`, `Content-Length: ${Buffer.byteLength(content)}`);
  return new Promise<string>((resolve, reject) => {
    const chunks: Buffer[] = [];
    net
      .connect(Number(port || 80), hostname.replace(/^\[|\]$/g, ''))
      .on('error', reject)
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => resolve(Buffer.concat(chunks).toString()))
      .write(`${head.join('\r\n')}\r\n\r\n${content}`);
  }).then((answer) => JSON.parse(answer.slice(answer.indexOf('\r\n\r\n'))));
}

/** The daemon, once it has shown that it knows this home's token. */
async function findDaemon(home: string): Promise<Daemon | undefined> {
  const info = read(path.join(home, 'daemon.json'));
  const token = read(path.join(home, 'token'))?.trim();
  if (!info || !token) return undefined;
  try {
    const crypto: typeof import('node:crypto') = require('node:crypto');
    const url: string = JSON.parse(info).url;
    const challenge = crypto.randomUUID();
    const { pid, proof } = await send(url, `/health?challenge=${challenge}`);
    const expected = crypto
      .createHmac('sha256', token)
      .update(`${challenge} ${pid} ${new URL(url).port || 80}`)
      .digest('hex');
    return proof === expected ? { url, token } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The part of an environment that a daemon needs, without any key. Case is ignored, for Windows and for `http_proxy`.
 */
function withoutKeys(env: Env): Env {
  const wanted = Object.values(DAEMON_VARIABLES).flatMap((names) => names.split(' '));
  const isWanted = (name: string): boolean =>
    wanted.some((known) => (known.endsWith('_') ? name.startsWith(known) : name === known));
  return Object.fromEntries(Object.entries(env).filter(([name]) => isWanted(name.toUpperCase())));
}

/** Starts `dreamd serve` detached, in the home, with its output in the log. */
function spawnDaemon(home: string, env: Env): import('node:child_process').ChildProcess {
  const { spawn }: typeof import('node:child_process') = require('node:child_process');
  const log = fs.openSync(path.join(home, 'dreamd.log'), 'a', 0o600);
  const bin = path.join(__dirname, '../cli/bin.js');
  const child = spawn(process.execPath, [bin, 'serve', '--detached'], {
    cwd: home,
    env: { ...env, DREAMD_HOME: home },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', log, log],
  });
  fs.closeSync(log);
  child.unref();
  return child;
}

/** Starts the daemon, unless another hook is doing so. Only the hook that creates the marker file starts one. */
function startOnce(home: string): void {
  const marker = path.join(home, 'starting');
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  const markedAt = fs.statSync(marker, { throwIfNoEntry: false })?.mtimeMs;
  if (markedAt !== undefined && Math.abs(Date.now() - markedAt) > STARTING_MS) fs.rmSync(marker, { force: true });
  try {
    fs.writeFileSync(marker, '', { flag: 'wx', mode: 0o600 });
  } catch {
    return;
  }
  // The marker may have been missing because a daemon came up, and removed it, after this hook looked for one.
  const daemonStartedAt = fs.statSync(path.join(home, 'daemon.json'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const hookStartedAt = Date.now() - process.uptime() * 1000;
  if (daemonStartedAt > hookStartedAt) fs.rmSync(marker, { force: true });
  else spawnDaemon(home, withoutKeys(process.env));
}

const bothEnds = (value: string): string =>
  value.length > 2 * TOOL_TEXT_CHARS ? `${value.slice(0, TOOL_TEXT_CHARS)}\n${value.slice(-TOOL_TEXT_CHARS)}` : value;

/** The text, number and boolean fields of a tool's input or result. Nested values are left out, as they may be huge. */
function plainFields(value: unknown): Json {
  const fields = Object.entries(value ?? {}).filter(([, field]) => typeof field !== 'object');
  return Object.fromEntries(fields.map(([key, field]) => [key, typeof field === 'string' ? bothEnds(field) : field]));
}

function toolCallIn(event: Json): Json {
  // Copilot CLI passes a patch as a bare string.
  const input = plainFields(typeof event.tool_input === 'string' ? { text: event.tool_input } : event.tool_input);
  const output = input.command ? (event.tool_response ?? event.tool_result ?? event.tool_output) : undefined;
  const result = event.error ?? event.error_message ?? output;
  return {
    name: text(event.tool_name) ?? '',
    input,
    result: typeof result === 'string' ? bothEnds(result) : plainFields(result),
  };
}

/** Cursor runs hooks in its own folder, and on Windows may name a workspace as `/c:/work`. */
function folderOf({ workspace_roots: roots, cwd }: Json): string {
  const workspace = Array.isArray(roots) ? text(roots[0])?.replace(/^\/(?=[A-Za-z]:)/, '') : undefined;
  return workspace ?? text(cwd) ?? process.cwd();
}

const sessionOf = (event: Json): string | undefined => text(event.conversation_id) ?? text(event.session_id);

/** Written before the daemon is asked. The daemon removes the entry once it has stored the messages. */
function writeToSpool(home: string, agent: string, name: string, event: Json, disabled: boolean): void {
  const session = sessionOf(event);
  const transcript = text(event.transcript_path);
  const offset = (transcript && fs.statSync(transcript, { throwIfNoEntry: false })?.size) || 0;
  const ended = /^SessionEnd$/i.test(name);
  const entry = { agent, session, path: transcript, offset, cwd: folderOf(event), ended, disabled };
  const file = `${path.basename(transcript ?? '')}-${session}-${disabled ? 'off' : name}`;
  writeJson(path.join(home, 'spool'), file, entry);
}

/** Finds the daemon, or starts it unless the user has stopped it. The hook's deadline ends the wait for a start. */
async function findOrStartDaemon(home: string, waitsForStart: boolean): Promise<Daemon | undefined> {
  let daemon = await findDaemon(home);
  if (daemon || fs.existsSync(path.join(home, 'stopped'))) return daemon;
  startOnce(home);
  while (waitsForStart && !daemon) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    daemon = await findDaemon(home);
  }
  return daemon;
}

/** Sends the event to the daemon. Returns what to print, if that has text to inject. */
async function postEvent({ url, token }: Daemon, agent: string, name: string, event: Json): Promise<Json | undefined> {
  const subagent = event.agent_id || name === 'SubagentStart' ? (text(event.agent_type) ?? 'subagent') : undefined;
  const prompt = text(event.prompt)?.slice(0, MAX_PROMPT_CHARS);
  const basics = { agent, event: name, session: sessionOf(event), cwd: folderOf(event), subagent, prompt };
  const details = {
    source: text(event.source),
    subagentId: text(event.agent_id),
    tool: AFTER_TOOL.test(name) ? toolCallIn(event) : undefined,
  };
  let answer = await send(url, '/v1/hooks', token, { ...basics, ...details });
  // After an upgrade the old daemon may still be running, and it refuses fields that it does not know.
  if ((answer.error as Json | undefined)?.code === 'invalid_request')
    answer = await send(url, '/v1/hooks', token, basics);
  if (answer.error) throw new Error(String((answer.error as Json).message));
  const additionalContext = text(answer.context);
  if (!additionalContext) return undefined;
  return (answer.reply as Json | undefined) ?? { hookSpecificOutput: { hookEventName: name, additionalContext } };
}

/** Returns what to print, if anything. */
async function handle(home: string, agent: string, event: Json): Promise<Json | undefined> {
  const name = text(event.hook_event_name) ?? '';
  const wantsContext = WANTS_CONTEXT.test(name);
  const isHandOver = text(event.transcript_path) !== undefined && !wantsContext && !AFTER_TOOL.test(name);
  const isDisabled = /^(?:1|true|yes)$/i.test(process.env.DREAMD_DISABLE ?? '');
  // A disabled run is spooled too, so that the daemon knows not to read its transcript.
  if (isDisabled || isHandOver) writeToSpool(home, agent, name, event, isDisabled);
  if (isDisabled) return undefined;
  // Gemini CLI drops what a hook says after a tool's own error, yet the note would count as served.
  if (name === 'AfterTool' && (event.tool_response as Json | undefined)?.error) return undefined;
  const daemon = await findOrStartDaemon(home, wantsContext);
  return daemon && postEvent(daemon, agent, name, event);
}

function runHook(args: string[]): void {
  const [agent = 'unknown'] = args;
  const home = homeFrom(args);
  let event: string | undefined;
  let isOver = false;

  const finish = (output: string | undefined, error?: unknown): void => {
    if (isOver) return;
    isOver = true;
    try {
      const report = { at: new Date().toISOString(), event, error: error instanceof Error ? error.message : undefined };
      // A tool's hook runs hundreds of times in a session, so only its failure is worth a write.
      const shouldReport = error || !(event === 'DreamdProbe' || AFTER_TOOL.test(event ?? ''));
      if (shouldReport) writeJson(path.join(home, 'hooks'), agent, report);
    } catch {
      // With the home unwritable, there is nowhere to say so.
    }
    if (!output) process.exit(0);
    process.stdout.on('error', () => process.exit(0)).write(`${output}\n`, () => process.exit(0));
  };
  process.on('uncaughtException', (error) => finish(undefined, error));
  setTimeout(
    () => {
      finish(undefined, new Error(event ? 'the daemon did not answer in time' : 'no event came on stdin'));
      process.exit(0);
    },
    Math.max(200, DEADLINE_MS - process.uptime() * 1000),
  );

  readEvent()
    .then(async (input) => {
      event = text(input.hook_event_name);
      // `dreamd doctor` sends this, to see that the installed command still runs.
      if (event === 'DreamdProbe') return finish('dreamd');
      // Cursor also runs the hooks that it finds in Claude Code's settings.
      if (input.cursor_version && agent !== 'cursor') process.exit(0);
      const reply = await handle(home, agent, input);
      finish(reply && JSON.stringify(reply));
    })
    .catch((error: unknown) => finish(undefined, error));
}

if (require.main === module) runHook(process.argv.slice(2));

export = { runHook, spawnDaemon, withoutKeys };
