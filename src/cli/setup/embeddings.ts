import { isCancel, select } from '@clack/prompts';
import type { Env, Home } from '../../config/home.js';
import { loadSettings, saveSetting } from '../../config/settings.js';
import { listModelFiles } from '../../search/vector/hub.js';
import { cacheFolder } from '../../search/vector/model-paths.js';
import { hasRuntime, RUNTIME } from '../../search/vector/runtime-package.js';
import { messageOf } from '../../util/errors.js';
import { sum } from '../../util/numbers.js';
import { say } from '../terminal.js';
import type { SetupOptions } from './options.js';

type Choice = NonNullable<SetupOptions['embeddings']>;

interface Offer {
  model: string;
  /** The download size. It is fixed here, so that asking the question needs no request to Hugging Face. */
  bytes: number;
  hint: string;
}

// No reranker is offered, since the one that was measured found fewer answers in coding histories.
const OFFERS: Record<Exclude<Choice, 'off'>, Offer> = {
  english: { model: 'Xenova/all-MiniLM-L6-v2', bytes: 24e6, hint: 'recommended if you write in English' },
  multilingual: {
    model: 'ibm-granite/granite-embedding-107m-multilingual',
    bytes: 437e6,
    hint: 'for other languages, Chinese and Japanese too',
  },
};

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

async function ask(sizeOf: (offer: Offer) => string): Promise<Choice | undefined> {
  const answer = await select<Choice>({
    message: 'Download a small model for that? It runs on this machine, and no text leaves it.',
    options: [
      ...Object.entries(OFFERS).map(([value, offer]) => ({
        value: value as Choice,
        label: `Yes, ${value} (${sizeOf(offer)})`,
        hint: offer.hint,
      })),
      { value: 'off', label: 'No' },
    ],
  });
  return isCancel(answer) ? undefined : answer;
}

/** Says what will be downloaded, or why it cannot be. */
async function isOnHub(model: string, env: Env): Promise<boolean> {
  try {
    say(`${model} is ${megabytes(sum(await listModelFiles(model, env), ({ size }) => size))}.`);
    return true;
  } catch (error) {
    say(`${model} cannot be downloaded: ${messageOf(error)}.`);
    return false;
  }
}

async function turnOn({ model }: Offer, home: Home, env: Env): Promise<void> {
  if (!(await isOnHub(model, env))) {
    say('Nothing was changed. Try again later, or choose another --embeddings.');
    process.exitCode = 1;
    return;
  }
  saveSetting(home, env, 'embeddings.model', model);
  say('The download and the indexing go on in the background. "dreamd status" shows how far they are.');
}

/** Offers search by meaning, unless `--embeddings` or the settings answer. `--yes` alone never starts a download. */
export async function chooseEmbeddings(home: Home, env: Env, { yes, embeddings }: SetupOptions): Promise<void> {
  const settings = loadSettings(home, env);
  const runtimeBytes = hasRuntime(cacheFolder(settings, home, env)) ? 0 : RUNTIME.downloadBytes;
  const sizeOf = ({ bytes }: Offer): string => `about ${megabytes(bytes + runtimeBytes)}`;
  const current = settings['embeddings.model'];
  if (!embeddings && current !== 'off') return say('', `Search goes by meaning too, with ${current}.`);
  if (embeddings !== 'off') say('', 'Search can go by meaning too, and find what was said in other words.');
  const choice = embeddings ?? (yes ? undefined : await ask(sizeOf));
  if (choice && choice !== 'off') {
    if (runtimeBytes > 0) say(`The runtime, ${RUNTIME.name} from npm, is about ${megabytes(runtimeBytes)}.`);
    return turnOn(OFFERS[choice], home, env);
  }
  if (current !== 'off') saveSetting(home, env, 'embeddings.model', 'off');
  const ways = Object.entries(OFFERS).map(([name, offer]) => `${name} (${sizeOf(offer)})`);
  say(`Search goes by words alone. To change that: dreamd setup --embeddings ${ways.join(' or ')}`);
}
