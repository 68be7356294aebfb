import { searchTerms } from '../../text/search-terms.js';
import type { Excerpt } from './excerpts.js';

/** Kinds of wording, in folded text. They carry what is learned from English over to Chinese and Japanese. */
const WORDINGS = {
  lasts:
    /\b(?:always|never|every ?time|whenever|from now on|going forward|in (?:the )?future|by default|each time|any ?more|again)\b|以后|每次|一律|永远|都要|常に|必ず|今后|毎回/,
  obliges:
    /\b(?:should(?:n'?t)?|must|needs? to|have to|has to|supposed to|make sure|ensure|remember|keep in mind|important)\b|应该|必须|记得|也要|需要|べき|必要|ように/,
  limits:
    /\b(?:don'?t|do not|no need|avoid|stop|without|instead|rather|not|only)\b|不要|不用|不能|而不|ないで|ではなく|だけ/,
  wishes: /\b(?:i|we)(?: \w+)? (?:want|prefer|like|use|do|have|are)\b|我们|想要|希望|したい|ほしい|欲しい/,
  orders: /\b(?:before|after|when|once|first|until)\b|之前|之后|完后|先|前に|后に|たら/,
  reasons: /\b(?:because|since|so that|otherwise)\b|因为|ので|ため/,
  workflow:
    /\b(?:commit|pr|branch|merge|push|test|review|doc|readme|release|lint|plan|issue|agent|subagent|skill)(?:s|es|ing|ed)?\b|测试|文件|提交|テスト|コミット|ブランチ|レビュー|ドキュメント|リリース/,
  fault: /\b(?:error|fail\w*|still|broken|bug|crash\w*|not working)\b|问题|错误|还是|エラー|失败/,
  asks: /[?？]$/,
  number: /\d/,
};

/**
 * What the classifier sees of an excerpt, by name. `echoes` has, for each other session, the similarity of its
 * nearest excerpt, highest first.
 */
export function featuresOf(excerpt: Excerpt, echoes: number[]): Map<string, number> {
  const { text, own, terms, messageChars, isStatement, isCorrection } = excerpt;
  // Paths and numbers belong to one occasion.
  const words = new Set(searchTerms(text.replace(/\S*[/\d]\S*/g, ' ')));
  const length = Math.log(terms.size);
  return new Map([
    ...Object.entries({
      bias: 1,
      firstEcho: echoes[0] ?? 0,
      secondEcho: echoes[1] ?? 0,
      fourthEcho: echoes[3] ?? 0,
      short: Number(terms.size < 4),
      long: Math.max(0, length - 3),
      partOfMore: Math.log(messageChars / text.length) / 4,
      statement: Number(isStatement),
      correction: Number(isCorrection),
    }),
    ...Object.entries(WORDINGS).map(([name, pattern]) => [name, Number(pattern.test(own))] as const),
    ...[...words].map((word) => [`word:${word}`, 2 / Math.sqrt(words.size)] as const),
  ]);
}
