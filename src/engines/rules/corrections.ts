import { absoluteDates } from '../../text/dates.js';
import { fold } from '../../text/fold.js';
import { ownWords } from '../../text/own-words.js';
import { REDACTED } from '../../text/redact.js';
import type { Message } from '../../transcripts/message.js';
import type { Statement } from '../engine.js';
import { claimTerms } from './claim.js';
import { isQuestion, type ParsedSentence, parseSentences, revisesOf } from './clauses.js';
import { MANNER_VERB } from './english/words.js';
import { opening, pattern } from './language.js';

/** The stuff of every session. A sentence made of these alone is a routine command, however it is worded. */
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
const ERRAND = opening(
  '(?:write|keep|put|use|log|leave|call|be|ask|mark|end|return|wrap) (?:me|an?|up|some|going|it|this|that|them)\\b',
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
export const MAX_CORRECTION_MESSAGE_CHARS = 2000;

/** The part of a sentence that is not a task. */
function remarkIn({ language, clauses }: ParsedSentence): [start: number, end: number] | undefined {
  const first = clauses.findIndex(
    ({ text }, at) =>
      SAYS_HOW.test(text) ||
      clauses[at + 1]?.text.startsWith('not ') ||
      !(language.task.test(text) || OTHER_COMMAND.test(text)),
  );
  const next = clauses.findIndex(
    ({ whole }, at) => at > first && language.task.test(whole) && !language.sequel.test(whole),
  );
  const [from, to] = [clauses[first], clauses.at(next === -1 ? -1 : next - 1)];
  return from && to && to.end - from.start <= MAX_CHARS ? [from.start, to.end] : undefined;
}

/**
 * The sentences of a typed message that could be corrections, though no word makes them a rule: all that are not a
 * task, a question, a report of a fault or small talk. Only repetition or a change of mind makes one a note.
 */
export function findCorrections({
  id: message,
  text: original,
  timestamp,
}: Pick<Message, 'id' | 'text' | 'timestamp'>): Statement[] {
  if (original.length > MAX_CORRECTION_MESSAGE_CHARS) return [];
  const own = ownWords(original);
  return parseSentences(own).flatMap((sentence): Statement[] => {
    const span = remarkIn(sentence);
    if (!span || isQuestion(sentence)) return [];
    const [text, quote] = [own.slice(...span), original.slice(...span)];
    const { question, temporary, hypothetical, hearsay, dangling } = sentence.language;
    if ([question, temporary, hypothetical, hearsay, dangling, REPORTS_FAULT].some((veto) => veto.test(text)))
      return [];
    if (quote.includes(REDACTED) || /[:：]$/.test(text) || (ERRAND.test(text) && !CONTRAST.test(text))) return [];
    // "Use npm instead" is mostly about the command at hand.
    const change = revisesOf(own.slice(0, span[1]).replace(/\b(?:instead|again)\b/g, ''), sentence.language);
    const saysHow = SAYS_HOW.test(text) || (change !== null && /^(?:we\b|our |我们)/.test(text));
    const terms = claimTerms(fold(quote).replace(CHINESE_ROUTINE, ' '));
    const telling = terms.filter((term) => !ROUTINE.has(term));
    const saysEnough = CONTRAST.test(text)
      ? terms.length > 0
      : saysHow
        ? telling.length > 0
        : telling.length > 1 && (terms.length > 2 || / (?:is|are) /.test(text));
    if (!saysEnough || /^not? (?:quite|really|that|this|now|yet)/.test(text)) return [];
    const revises = saysHow ? change : null;
    return [
      {
        op: 'keep',
        message,
        quote,
        body: absoluteDates(quote, new Date(timestamp)),
        type: 'feedback',
        reach: 'unsaid',
        revises,
      },
    ];
  });
}
