// How the time of a search, a status and an extraction grows with ten times the data.
import { searchTerms } from '../../src/text/search-terms.js';
import { sum } from '../../src/util/numbers.js';
import { alternate, count, ensure, type Figure, median, ratio, timed } from './figures.js';
import { PROJECT, Writer } from './generate.js';
import { notesOfOneProject } from './homes.js';
import type { FilledHome, Lab } from './lab.js';

const SEARCH_ROUNDS = 500;
const STATUS_ROUNDS = 40;
const EXTRACTION_ROUNDS = 3;
const WARM_UP_MESSAGES = 2000;
/** In a long session, one message in this many states a rule. */
const RULE_EVERY = 500;

/** The words that exactly one of `many` notes has, where that note is among the first `few`. */
function rareWords(many: number, few: number): string[] {
  const wordsOfNotes = notesOfOneProject(many).map(({ body }) => body.toLowerCase().match(/[a-z]+/g) ?? []);
  const uses = new Map<string, number>();
  // Search goes by stems, so a word is rare only if its stem is.
  const stemOf = (word: string): string => searchTerms(word).join();
  for (const stem of wordsOfNotes.flat().map(stemOf)) uses.set(stem, (uses.get(stem) ?? 0) + 1);
  // The short ones may be English words that a search leaves out.
  return wordsOfNotes
    .slice(0, few)
    .flatMap((words) => words.filter((word) => uses.get(stemOf(word)) === 1 && word.length > 5));
}

export async function searchGrowth(lab: Lab): Promise<Figure[]> {
  const [many, few] = [lab.size(10_000), lab.size(1000)];
  const words = rareWords(many, few);
  const searchIn = async (notes: number): Promise<(round: number) => Promise<number>> => {
    const server = await lab.start(await lab.homeWith(notes));
    return (round) =>
      timed(async () => {
        const word = words[round % words.length] ?? '';
        const { hits } = JSON.parse(await server.send(`/v1/search?project=${PROJECT}&q=${word}`));
        ensure(
          hits.some(({ text }: { text: string }) => text.includes(word)),
          `a search to find "${word}"`,
        );
      });
  };
  const times = await alternate(SEARCH_ROUNDS, { many: await searchIn(many), few: await searchIn(few) });
  const work = `Search for a rare word, ${count(many)} notes`;
  return [ratio(work, median(times.many), `${count(few)} notes`, median(times.few), 1.5)];
}

export async function statusGrowth(lab: Lab): Promise<Figure[]> {
  const statusIn = async (home: FilledHome): Promise<() => Promise<number>> => {
    const server = await lab.start(home);
    const writer = new Writer(7);
    let { memories } = await server.call('status.get', {});
    return async () => {
      await server.call('memories.create', { cwd: home.checkout, body: writer.rule() });
      memories++;
      return timed(async () => {
        ensure(JSON.parse(await server.send('/v1/status')).memories === memories, 'the status to count the new note');
      });
    };
  };
  const times = await alternate(STATUS_ROUNDS, {
    year: await statusIn(await lab.yearHome()),
    tenth: await statusIn(await lab.yearHome(0.1)),
  });
  const work = "`status` after a write, in a year's home";
  return [ratio(work, median(times.year), 'in a tenth of it', median(times.tenth), 3)];
}

/** Each is one session, in a daemon of its own that has extracted a short one before. */
export async function extractionGrowth(lab: Lab): Promise<Figure[]> {
  const timeExtraction = async (total: number): Promise<number> => {
    const server = await lab.start(lab.emptyHome());
    const writer = new Writer(8);
    const extract = async (id: string, size: number): Promise<number> => {
      const messages = writer
        .messages(size)
        .map((message, nth) => (nth % RULE_EVERY === 0 ? { role: 'user', content: writer.rule() } : message));
      await server.send('/v1/transcripts', JSON.stringify({ session: id, project: id, messages }));
      const time = await timed(() => server.call('sessions.extract', { id }));
      // A long run writes several receipts.
      const { receipts } = await server.call('sessions.get', { id });
      const hasReadAll = sum(receipts, ({ read }) => read) === size;
      ensure(
        hasReadAll && receipts.some(({ kept }) => kept.length > 0),
        `an extraction that reads ${size} messages and keeps notes`,
      );
      return time;
    };
    await extract('warm-up', lab.size(WARM_UP_MESSAGES));
    return extract('measured', total).finally(() => server.stop());
  };
  const [many, few] = [lab.size(100_000), lab.size(10_000)];
  const times = await alternate(EXTRACTION_ROUNDS, {
    many: () => timeExtraction(many),
    few: () => timeExtraction(few),
  });
  const work = `Extraction of ${count(many)} messages`;
  return [ratio(work, median(times.many), `of ${count(few)}`, median(times.few), 12)];
}
