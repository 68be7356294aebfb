import type { Revises } from '../../../notes/note.js';
import { fold } from '../../../text/fold.js';
import { maskPasted } from '../../../text/pasted.js';
import { REDACTED } from '../../../text/redact.js';
import { claimTerms } from '../../compare/claim.js';
import { isQuestion, type ParsedSentence, parseSentences, revisesOf } from './clauses.js';
import { MANNER_VERB } from './english/words.js';
import { opening, pattern } from './language.js';

/** Words that occur in every session. A sentence made of these alone is a routine command, however it is worded. */
const ROUTINE = new Set(
  claimTerms(`commit push pull merge rebase pr branch main master origin draft run test tests suite lint build typecheck
    check fix error failure warning review diff change continue proceed next step ahead carry open create deploy ship
    release status ci latest local good great fine look thank thanks work done finish plan try first before after
    message summary sense sounds right correct perfect nice job exactly better much wrong up out time lgtm approved
    awesome morning afternoon night hello bye tomorrow later left off last again sure think agree both option help
    lot appreciate cheers day session today wrap task item list todo rest remaining see understand mean meant asked`),
);
const CHINESE_ROUTINE =
  /提交|推送|代码|继续|测试|单测|合并|检查|修复|部署|谢谢|下一步|没问题|不错|不对|可以|辛苦|然后|一下|一遍|远程|远端|看看|收到|明白|开始|[跑好行并推改再]/g;

const CONTRAST = pattern(
  '\\b(?:instead|rather than)\\b|(?<!\\b(?:is|are|was|do|does|did|still|or|if|why)) not (?!sure|yet|\\w+ing\\b)',
  '不是|而不',
);
const SAYS_HOW = pattern(
  CONTRAST.source,
  `^(?:${MANNER_VERB}|no |don'?t |do not |stop \\w+ing|you (?:forgot|missed|keep|left)|(?:let'?s )?(?:use|go with|go back to|switch (?:back )?to) )`,
  '\\b(?:should|must|has to|have to|supposed to|belongs?|(?:go|goes|lives?) (?:in|under|at|on|next|through|before|after|last|first))\\b',
  '^(?:run|install|build|test|start|call|do|make|add|commit|push|deploy|update)\\b.* (?:with|without|via|through|using|inside|before|when) ',
  '不要|(?<![区分特级类识性个])别|应该|要用|得用|放[在到]|要[加写放带走]|^用|又忘|漏了|^(?:改|换)[成回]',
);
const REPORTS_FAULT = pattern(
  "\\b(?:still|fail\\w*|broken?|breaks|crash\\w*|errors? out|(?:doesn'?t|didn'?t|not|isn'?t) work\\w*|same (?:error|issue|problem)|(?:is|are|'s) (?:red|green|down|flaky|slow|stuck|passing|done|ready|back|merged|fine|good|ok|up|running|hanging))\\b",
  '报错|失败|还是不|不行|挂了|崩了',
);
/** A job to do, even with a verb that could also say how. */
export const ERRAND = opening(
  '(?:write|keep|put|use|log|leave|call|be|ask|mark|end|return|wrap) (?:me|an?|up|some|going|it|this|that|them)\\b',
  'mark\\b.{0,80}\\bas (?:done|complete|completed|resolved|fixed|closed|ready)\\b',
  '(?:use|format|write) (?:the )?(?:[\\w-]+ )?(?:skill|agent|subagent|plan|summary|tests?|code|files?|changelog|notes|commit message|description)$',
  '(?:write|use) (?:unit |the )?(?:[\\w-]+ )?(?:tests|docs|notes|skill|agent|subagent) (?:for|to)\\b',
);
/** A command with a verb that no list has, a shell line, or talk about oneself. */
const OTHER_COMMAND = opening(
  '[a-z-]+ (?:up |down |out |off |over |through )?(?:the|an?|my|our|all|any|every\\w*|it|this|that|me|them|yourself|today|what)\\b',
  "(?:git|gh|p?npm|npx|yarn|bun|cargo|docker|kubectl|pytest|python|ls|cd|cat|i|i'm|im|i've|here|that'?s|there)\\b|[/!@]",
  '(?:重启|启动|运行|执行|生成|更新|同步|拉|发|打|开|查|看|跑|清|总结|整理|部署|提交|推|合|编译|构建|格式化|列|读|检查|审|补)(?!.*(?:要|用|前|时|得))',
);

const MAX_CHARS = 200;
const MAX_CORRECTION_MESSAGE_CHARS = 2000;

/** How a correction opens. It shows that a sentence which only states something is meant as one. */
const OBJECTS = opening('(?:no+|nope|nah|again|wrong)[,:!]|(?:like|as) i said', '(?:不对|不是|错了|说过了)[，,：]');
/** A short statement of how things are done: "amounts are integer cents". */
const CONVENTION = opening('(?!you |i )(?:[a-z-]+ ){1,3}(?:is|are|sits?) [^,]{3,40}$', '[^，,]{2,12}[用是] ?[a-z]');
/** A status line, such as the "PASS" of a test run. */
const ONE_WORD = /^[\w-]*$/;
const UNFINISHED = /[:：\\]$/;
const MERE_NO = /^not? (?:quite|really|that|this|now|yet)/;
const KANA_OR_HANGUL = /[\u3040-\u30ff\uac00-\ud7af]/;

function givesNoTask({ language, clauses }: ParsedSentence): boolean {
  const [first = '', second = ''] = clauses.map(({ text }) => text);
  const opensWithTask =
    (language.task.test(first) || OTHER_COMMAND.test(first)) && !SAYS_HOW.test(first) && !second.startsWith('not ');
  return (
    !opensWithTask && !clauses.slice(1).some(({ whole }) => language.task.test(whole) && !language.sequel.test(whole))
  );
}

/** A whole sentence that could be a correction, though no word makes it a rule. */
export interface Remark {
  quote: string;
  body: string;
  revises: Revises;
  /** It says how to do something, or objects. Without that, it may be a status line or a request in another language. */
  isCorrection: boolean;
}

/** Whether it is none of a status line, a task, a question, a report of a fault or a fragment. `text` has no filler. */
function mayBeLasting(sentence: ParsedSentence, text: string): boolean {
  const { question, temporary, hypothetical, hearsay, dangling, pronoun } = sentence.language;
  const vetoes = [
    ONE_WORD,
    UNFINISHED,
    MERE_NO,
    REPORTS_FAULT,
    question,
    temporary,
    hypothetical,
    hearsay,
    dangling,
    pronoun,
  ];
  return (
    text.length <= MAX_CHARS &&
    givesNoTask(sentence) &&
    !isQuestion(sentence) &&
    !vetoes.some((veto) => veto.test(text)) &&
    (!ERRAND.test(text) || CONTRAST.test(text))
  );
}

/** The less its form marks it as a correction, the more terms it needs beyond the routine ones. */
function saysEnough(text: string, terms: string[], saysHow: boolean): boolean {
  if (CONTRAST.test(text)) return terms.length > 0;
  const specific = terms.filter((term) => !ROUTINE.has(term));
  if (saysHow) return specific.length > 0;
  return specific.length > 1 && (terms.length > 2 || / (?:is|are) /.test(text));
}

function remarkIn(original: string, own: string, sentence: ParsedSentence): Remark | undefined {
  const start = sentence.clauses[0]?.start ?? sentence.end;
  const text = own.slice(start, sentence.end);
  const body = original.slice(start, sentence.end);
  if (!mayBeLasting(sentence, text) || body.includes(REDACTED)) return undefined;
  // "Use npm instead" is mostly about the command at hand.
  const change = revisesOf(own.slice(0, sentence.end).replace(/\b(?:instead|again)\b/g, ''), sentence.language);
  const saysHow = SAYS_HOW.test(text) || (change !== null && /^(?:we\b|our |我们)/.test(text));
  const terms = claimTerms(fold(body).replace(CHINESE_ROUTINE, ' '));
  if (!saysEnough(text, terms, saysHow)) return undefined;
  const statesConvention = CONVENTION.test(text) && (terms.length > 2 || text.endsWith(' here'));
  return {
    quote: original.slice(sentence.start, sentence.end),
    body,
    revises: saysHow ? change : null,
    isCorrection: saysHow || OBJECTS.test(sentence.text) || statesConvention,
  };
}

/**
 * The sentences of a typed message that are not a task, a question, a report of a fault or small talk. Only repetition
 * or a change of mind makes one a note.
 */
export function findRemarks(original: string): Remark[] {
  if (original.length > MAX_CORRECTION_MESSAGE_CHARS || KANA_OR_HANGUL.test(original)) return [];
  const own = maskPasted(original);
  return parseSentences(own).flatMap((sentence) => remarkIn(original, own, sentence) ?? []);
}
