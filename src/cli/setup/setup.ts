import { confirm } from '@clack/prompts';
import { ADAPTERS } from '../../agents/adapters/index.js';
import { connectAgent } from '../../agents/connect.js';
import { type Client, findDaemon } from '../../client/client.js';
import { type Home, homeOf } from '../../config/home.js';
import { plural } from '../../text/strings.js';
import { DreamdError, messageOf } from '../../util/errors.js';
import { startDetached } from '../daemon-process.js';
import { importFiles } from '../import.js';
import { filesToImport, type ImportFile } from '../import-files.js';
import { say } from '../terminal.js';
import { type FoundAgent, findAgents } from './agents.js';
import { chooseEmbeddings } from './embeddings.js';
import { learnedLines } from './learned.js';
import { chooseModel, programOf, readBacklog } from './model.js';
import type { SetupOptions } from './options.js';

const FAILURES_SHOWN = 3;

/** One agent whose settings cannot be edited does not keep the others from being connected. */
function connectAll(agents: FoundAgent[], home: Home): void {
  for (const { agent } of agents) {
    try {
      const { changes } = connectAgent(agent, home, process.env, false);
      const { approval } = ADAPTERS[agent];
      say(
        changes.length > 0
          ? `Connected ${agent}: ${changes.map(({ path }) => path).join(', ')}`
          : `${agent} was connected already.`,
      );
      if (approval && changes.length > 0) say(`  One step is yours. ${approval}`);
    } catch (error) {
      say(`Could not connect ${agent}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

function historyIn(folder: string): ImportFile[] {
  try {
    return filesToImport(folder);
  } catch (error) {
    if (error instanceof DreamdError && error.code === 'not_found') return [];
    throw error;
  }
}

async function importHistory(client: Client, files: ImportFile[]): Promise<void> {
  say(`Reading ${plural(files.length, 'file')} of history. Nothing leaves this machine.`);
  const { added, memories, unchanged, skipped, failed } = await importFiles(client, files, { extract: true });
  say(
    `Stored ${plural(added, 'message')}, and copied ${plural(memories, 'note')} from your agents' own memory.`,
    ...(unchanged + skipped.length > 0
      ? [`${unchanged} had been read before, and ${skipped.length} held no session or are excluded.`]
      : []),
    ...failed.slice(0, FAILURES_SHOWN).map(({ file, reason }) => `Could not read ${file}: ${reason}`),
    ...(failed.length > FAILURES_SHOWN
      ? [`And ${failed.length - FAILURES_SHOWN} more. "dreamd import" lists them all.`]
      : []),
  );
  if (failed.length > 0) process.exitCode = 1;
}

async function dream(client: Client): Promise<void> {
  say('Looking for habits across the sessions.');
  const { error, outcome, id } = await client.call('dreams.create', { wait: true });
  if (error) say(`That failed, and the next dream tries again. ${error.message}`);
  if (outcome === 'proposed') say(`What it found waits for you: dreamd dream show ${id}`);
}

/** Every step can be repeated, so running it again picks up new agents and carries on where it was cut off. */
export async function setup(options: SetupOptions): Promise<void> {
  const { yes, model } = options;
  const { env } = process;
  const home = homeOf(env);
  if (!yes && !process.stdin.isTTY)
    throw new DreamdError(
      'invalid_request',
      'Setup asks questions, and there is no terminal.',
      'Add --yes, and --model to choose a model.',
    );
  const agrees = async (message: string): Promise<boolean> => {
    const answer = yes || (await confirm({ message }));
    if (typeof answer === 'boolean') return answer;
    throw new DreamdError('invalid_request', 'Setup was canceled.', 'Run it again to carry on.');
  };

  const agents = findAgents(env);
  // Fail before anything is changed, if the chosen agent is not installed.
  if (model && model !== 'none') programOf(agents, model);
  const names = agents.map(({ agent }) => agent).join(', ');
  say(
    agents.length > 0
      ? `Found ${names}.`
      : 'No agent was found. Install one and run this again, or use "dreamd connect <agent>".',
  );
  if (
    agents.length > 0 &&
    (await agrees(`Add dreamd's hooks and tools to ${names}? "dreamd disconnect" removes them.`))
  )
    connectAll(agents, home);

  const client = (await findDaemon(home)) ?? (await startDetached(home, env));
  await client.call('agents.reload', {});
  const files = agents.flatMap(({ history }) => history.flatMap(historyIn));
  if (files.length > 0 && (await agrees('Learn from their past sessions and their own memory?')))
    await importHistory(client, files);

  const hasModel = await chooseModel(client, home, env, agents, model);
  await chooseEmbeddings(home, env, options);
  const hasReadAll = !hasModel || (await readBacklog(client));
  if (hasReadAll && (await client.call('status.get', {})).sessions.total > 0) await dream(client);
  say('', ...(await learnedLines(client)));
}
