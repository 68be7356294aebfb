import { lastResult } from '../util/collections.js';
import { type Enclosure, replaceEnclosed } from './enclosed.js';
import { fold } from './fold.js';
import { anyOf, type Span } from './strings.js';

/** Stands where pasted text was. It ends a sentence, and no quote may contain it. */
export const PASTED = '\u0001';

const SOURCE = anyOf(
  'readme|docs?|documentation|guide(?:lines?)?|e-?mails?|mail|messages?|comments?|review(?:er)?|feedback|tickets?|issue',
  'logs?|output|errors?|warnings?|trace(?:back)?|snippet|text|post|article|blog|page|thread|reply|response|notes|spec',
  'prompt|template|transcript|changelog|section|paragraph|excerpt|description|copy|draft|report|banner|header|policy',
  '\\w+\\.(?:md|txt|ya?ml|json)',
);
const REPORTS =
  'says?|said|wrote|writes|reads|states|claims|sent(?: me| us)?|posted|replied|commented|suggests?|suggested|recommends?|prints?|printed|insists?|told (?:me|us)';

const IN_SENTENCE = '(?:[^:\\n.!?]|[.!?](?! ))';

/** Words that announce someone else's text, up to the colon after which it starts. */
const ANNOUNCEMENT = new RegExp(
  `${anyOf(
    `(?<!\\b(?:i|we) (?:\\w+ )?)\\b(?:${REPORTS})\\b${IN_SENTENCE}{0,40}:`,
    `\\b(?:here'?s|here is|here are|this is|below is|got|getting|received|found|saw|seeing|pasting|pasted|copied|forwarding|forwarded|from|following|this|these) (?:[\\w'./-]+ ){0,4}?${SOURCE}\\b${IN_SENTENCE}{0,80}:`,
    `(?:^|[\\n.] ?)(?:(?:write|draft|post|send|add|print|show) [\\w ]{0,20}(?:${SOURCE}|note|notice|line|tooltip|toast|announcement)|(?:the )?(?:spec|requirements|acceptance criteria))\\b${IN_SENTENCE}{0,40}:`,
    `\\b(?:translate|summari[sz]e|proofread|rephrase|reword|rewrite|explain|paraphrase|tl;?dr|fwd?|quote|pasted|pasting|paste)\\b${IN_SENTENCE}{0,60}:`,
    `(?:^|\\n)(?:[\\w'./-]+ ){0,3}${SOURCE}(?: (?:from|of|on|by|below)\\b${IN_SENTENCE}{0,50})?:`,
    '(?:翻译|总结|润色|转发|贴|原文|如下|下面是|以下是|写着|写的是|写道|(?<!我|我们|再|之前|刚才)说|发来|发的|发了|回复|评论|留言|邮件|日志|报错|输出|提示|文案|原话|需求(?=[:：]))[^:：。！？\\n]{0,24}[:：]',
  )}(?!//|\\d)`,
  'g',
);
/** "Here are our guidelines:" announces the person's own. */
const OWN_RULES =
  /\b(?:remember|from now on|going forward|(?:my|our) (?:\w+ )?(?:rules|conventions|guidelines|policy|preferences))\b|^(?:\w+ )?(?:policy|guidelines?):|(?:commit|error) messages:|记住|以后|今后/;
/** After pasted text, a paragraph that opens like this is the person again. */
const RESUMES = /\n[ \t]*\n(?=(?:anyway|btw|by the way|separately|unrelated|for us|另外|对了|顺便)[ ,，:])/;

const DELIMITED: Enclosure = {
  opening: new RegExp(
    [
      '(```|~~~|"""|\'\'\')[\\s\\S]*?(?:\\1|$)',
      '(?:^|\\n)-{3,}[ \\t]*\\n[\\s\\S]*?\\n-{3,}[ \\t]*(?=\\n|$)',
      '(?:^|\\n)<([a-z][\\w-]{0,30})[^>\\n]{0,200}>',
      '(/\\*\\s)',
      '(<!--)',
    ].join('|'),
    'g',
  ),
  closing: /(?=(<\/[a-z][\w-]{0,30}>|\*\/|-->))/g,
  closersOf({ 2: tag = '', 3: codeComment, 4: markupComment }) {
    if (codeComment || markupComment) return [codeComment ? '*/' : '-->'];
    // "<file-1>" may be closed by "</file>".
    return Array.from(tag, (_, cut) => `</${tag.slice(0, tag.length - cut)}>`);
  },
  reachOf: (delimiter) => (delimiter.startsWith('</') ? 20_000 : 5000),
};
const QUOTATION =
  /"[^"]{1,2000}"|“[^”]{1,2000}”|「[^」]{1,2000}」|『[^』]{1,2000}』|(?<!\w)'(?:[^'\n]|'(?=\w)){1,300}'(?!\w)|`[^`\n]{1,500}`/g;
const MAX_QUOTED_NAME = 60;

const MACHINE_LINE = new RegExp(
  anyOf(
    '^\\s*(?:>|[$%❯➜│|⎿●✓✗✖⚠]\\s|//|--\\s|#{1,6}\\s|@@|\\+|={3}|[{}\\]]|<[/\\w])',
    '^(?:\\t| {4})(?!\\s*(?:[-*•]|\\d+[.)]) )',
    '^\\W{0,4}(?:\\d{4}[-/]\\d\\d[-/]\\d\\d[\\]t ]|\\d\\d?:\\d\\d)',
    '^\\W{0,4}(?:npm |yarn )?(?:err(?:or)?|warn(?:ing)?|info|debug|fatal|panic|hint|help|remote|traceback|fail(?:ed)?|deprecat\\w+|\\w+(?:error|exception|warning))\\s?[:!\\][]',
    '^\\s*\\[(?:\\w+|[\\d:. apm]+)\\]',
    '^\\s*at \\S+ ?\\(|^\\s*\\S+\\.\\w{1,5}[:(]\\d+|^\\s*\\d+:\\d+\\s',
    '^\\s*(?:import|export|const|let|var|def|func|fn|class|return|public|private)\\b.*[;={(:]',
    '[{}]\\s*$|[)\\]];\\s*$',
    '^(?:from|to|cc|subject|sent|user|assistant|system|human|ai): ',
  ),
);
/** From a heading or a mail's header on, the rest is a document and not chat. */
const DOCUMENT_START =
  /(?:^|\n)(?:#{1,6} \S[^\n]*\n|(?:from|subject): |(?:hi|hello|hey|dear) (?:team|all|everyone|folks)\b|-+ ?(?:forwarded|original) message)/;

function mask(text: string, start: number, end: number): string {
  return text.slice(0, start) + PASTED.repeat(end - start) + text.slice(end);
}

function maskUntilPersonResumes(text: string, start: number): string {
  const resumes = text.slice(start).search(RESUMES);
  return mask(text, start, resumes === -1 ? text.length : start + resumes);
}

function maskAnnounced(text: string): string {
  for (const { 0: words, index } of text.matchAll(ANNOUNCEMENT)) {
    const end = index + words.length;
    const lead =
      text
        .slice(Math.max(0, index - 40), end)
        .split(/[.!?。\n]\s*(?=\S)/)
        .at(-1) ?? '';
    // What is fenced or quoted after the colon has an end of its own.
    const isDelimited = [PASTED, '"', '“', '「', '>'].includes(text.slice(end, end + 20).trimStart()[0] ?? '');
    if (!isDelimited && !OWN_RULES.test(lead)) return maskUntilPersonResumes(text, end);
  }
  return text;
}

/**
 * The folded text with all that the person did not write themselves masked: code, logs, quotations, and
 * whatever they announce as someone else's. Offsets stay as they were. A short quoted name becomes filler
 * letters, so that its sentence stays whole, but no pattern matches a word inside the quotes.
 */
export const maskPasted = lastResult((original: string): string => {
  let text = replaceEnclosed(fold(original), DELIMITED, (block) => PASTED.repeat(block.length));
  text = text.replace(QUOTATION, (quoted) => {
    const isName = quoted.startsWith('`') || (quoted.length <= MAX_QUOTED_NAME && !quoted.includes('\n'));
    return isName ? `"${'q'.repeat(quoted.length - 2)}"` : PASTED.repeat(quoted.length);
  });
  text = maskAnnounced(text);
  const documentAt = text.search(DOCUMENT_START);
  if (documentAt !== -1) text = maskUntilPersonResumes(text, documentAt);
  return text.replace(/^.+$/gm, (line) => (MACHINE_LINE.test(line) ? PASTED.repeat(line.length) : line));
});

/** Where a message holds text that the person did not write themselves. */
export const pastedSpans = (text: string): Span[] =>
  [...maskPasted(text).matchAll(new RegExp(`${PASTED}+(?:\\s+${PASTED}+)*`, 'g'))].map(({ index, 0: run }) => ({
    start: index,
    end: index + run.length,
  }));

export function typedAndPasted(text: string): { typed: string; pasted: string[] } {
  const spans = pastedSpans(text);
  return {
    typed: [0, ...spans.map(({ end }) => end)].map((from, at) => text.slice(from, spans[at]?.start)).join('\n'),
    pasted: spans.map(({ start, end }) => text.slice(start, end)),
  };
}
