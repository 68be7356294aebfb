import type { ComponentChildren } from 'preact';

export interface Span {
  start: number;
  end: number;
  /** Set on the span that a link or a search led to. */
  isSought?: boolean;
}

/** A full stop inside a name, as in "main.ts", ends no sentence. */
const SENTENCE = /(?:[^.!?。！？\n]|[.!?](?=\S)){1,400}/g;
/** So that "deploying" finds "deploys". */
const STEM_CHARS = 5;

/** The sentence that holds most of the searched words. A word counts for more the rarer it is in the text. */
export function bestSentence(text: string, query: string): Span | undefined {
  const words = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(query.toLowerCase())];
  const stems = new Set(words.flatMap(({ segment, isWordLike }) => (isWordLike ? segment.slice(0, STEM_CHARS) : [])));
  const sentences = [...text.matchAll(SENTENCE)].map(({ 0: raw, index }) => ({
    start: index + raw.length - raw.trimStart().length,
    end: index + raw.trimEnd().length,
    lower: raw.toLowerCase(),
    score: 0,
  }));
  for (const sought of [...stems, query.trim().toLowerCase()]) {
    const holders = sentences.filter(({ lower }) => lower.includes(sought));
    for (const sentence of holders) sentence.score += 1 + 1 / holders.length;
  }
  const best = sentences.reduce(
    (a, b) => (b.score > (a?.score ?? 0) ? b : a),
    undefined as (typeof sentences)[number] | undefined,
  );
  return best && { start: best.start, end: best.end, isSought: true };
}

/** Where spans overlap, the one that starts first has the common part. */
export function HighlightedText({ text, spans }: { text: string; spans: Span[] }) {
  const sought = spans.find(({ isSought }) => isSought);
  const pieces: ComponentChildren[] = [];
  let done = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    const isSought = sought !== undefined && from < sought.end && end > sought.start;
    pieces.push(text.slice(done, from), <mark class={isSought ? 'sought' : undefined}>{text.slice(from, end)}</mark>);
    done = end;
  }
  return <>{[...pieces, text.slice(done)]}</>;
}
