import type { ApiMessage } from '../../src/compaction/conversation.js';
import { alternate, ensure, type Figure, median, ratio, timed } from '../speed/figures.js';
import { Lab } from '../speed/lab.js';
import { tokensOf } from './replay.js';
import type { Sample } from './samples.js';

const TOKENS = 150_000;
const ROUNDS = 60;
const LIMIT = 5;

/** The samples one after another, as often as it takes, with tool ids of their own each time. */
function historyOf(samples: Sample[]): ApiMessage[] {
  const history: ApiMessage[] = [];
  for (let round = 0; ; round++) {
    for (const { messages, calls } of samples) {
      const copy: ApiMessage[] = JSON.parse(JSON.stringify(messages).replaceAll('"toolu_', `"toolu_${round}`));
      let done = 0;
      for (const { length } of calls) {
        history.push(...copy.slice(done, length));
        if (tokensOf(history) >= TOKENS) return history;
        done = length;
      }
      history.push({ role: 'assistant', content: 'Done.' });
    }
  }
}

/** From the first byte sent to the last byte received, with the daemon in a process of its own. */
export async function measureSpeed(samples: Sample[]): Promise<Figure[]> {
  const lab = new Lab(1, []);
  try {
    const server = await lab.start(lab.emptyHome());
    const figures: Figure[] = [];
    const cases = [
      { name: 'all of it returned', window: 1_000_000, grows: false },
      { name: 'compacted for a window of 200,000', window: 200_000, grows: false },
      { name: 'with a new turn to store on each call', window: 1_000_000, grows: true },
    ];
    for (const [number, { name, window, grows }] of cases.entries()) {
      const messages = historyOf(samples);
      const bodyOf = (): string => JSON.stringify({ project: 'bench', window, messages });
      const fit = (bytes: Buffer): Promise<string> => server.send(`/v1/sessions/speed-${number}/fit`, bytes);
      let body = bodyOf();
      ensure(JSON.parse(await fit(Buffer.from(body))).tokens.before > TOKENS * 0.9, `about ${TOKENS} tokens`);
      const times = await alternate(ROUNDS, {
        fit(round) {
          if (grows)
            messages.push({ role: 'assistant', content: `Done ${round}.` }, { role: 'user', content: 'Go on.' });
          const bytes = Buffer.from(bodyOf());
          body = bytes.toString();
          return timed(() => fit(bytes));
        },
        json: () => timed(() => JSON.stringify(JSON.parse(body))),
      });
      const work = `fit on ${TOKENS.toLocaleString('en-US')} tokens, ${name}`;
      figures.push(
        ratio(work, median(times.fit), 'JSON parse and stringify', median(times.json), grows ? undefined : LIMIT),
      );
    }
    return figures;
  } finally {
    await lab.close();
  }
}
