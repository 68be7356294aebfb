import { contentTerms } from '../../text/search-terms.js';
import type { Corpus } from '../lexical/corpus.js';
import type { Query } from '../query.js';

/**
 * The query without speakers' names. A name would make everything that person said similar to the query, whatever its
 * subject, and the lexical signals already count it.
 */
export function textToEmbed({ text }: Query, { speakers }: Corpus): string {
  const names = new Set(speakers.flatMap((name) => contentTerms(name)));
  if (names.size === 0) return text;
  const rest = text.replace(/(\p{L}+)(?:['’]s)?/gu, (whole, word: string) => {
    const terms = contentTerms(word);
    return terms.length > 0 && terms.every((term) => names.has(term)) ? '' : whole;
  });
  return contentTerms(rest).length > 0 ? rest : text;
}
