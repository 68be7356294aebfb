import { fold } from './fold.js';
import { sentencesOf } from './sentences.js';

/** A sentence without its punctuation, its case, and the date that a context puts before it. */
const plain = (sentence: string): string =>
  fold(sentence)
    .replace(/^\\?\[\d{4}-\d\d-\d\d\]/, '')
    .replace(/\(when: [^)]*\)$/, '')
    .replace(/[\s*_`\\"'.,:;!。，]+/g, '');

/** The form in which `sentenceSetOf` knows a text's sentences. */
export const sentenceKeysOf = (text: string): string[] =>
  sentencesOf(text).flatMap(({ start, end }) => plain(text.slice(start, end)) || []);

/**
 * The sentences of a Markdown file, to tell whether it already says what a note does. Only whole sentences count, since
 * "force push" stands in "never force push". A sentence may be wrapped over lines. Comments say nothing to an agent.
 */
export function sentenceSetOf(markdown: string): Set<string> {
  const text = markdown.replaceAll('\r', '').replace(/<!--[\s\S]{0,2000}?-->/g, '');
  const unwrapped = text.replace(/(?<=\S)[ \t]*\n[ \t]*(?=[^\s#|>*+\d-])/g, ' ');
  return new Set([...sentenceKeysOf(text), ...sentenceKeysOf(unwrapped)]);
}

export const containsAllSentences = (sentences: Set<string>, keys: string[]): boolean =>
  keys.length > 0 && keys.every((key) => sentences.has(key));
