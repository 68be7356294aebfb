import { absoluteDates } from '../../text/dates.js';
import { ownWords } from '../../text/own-words.js';
import { REDACTED } from '../../text/redact.js';
import { wordSet } from '../../text/strings.js';
import type { Message } from '../../transcripts/message.js';
import type { Statement } from '../engine.js';
import { claimOf, claimTerms } from './claim.js';
import { parseSentences } from './clauses.js';
import { MANNER_VERB } from './english/words.js';
import { opening, pattern } from './language.js';
import { isQuestion } from './statements.js';

/** The stuff of every session. A sentence made of these alone is a routine command, however it is worded. */
const ROUTINE = new Set(
  claimTerms(
    [
      ...wordSet(
        `commit push pull merge rebase pr branch main master origin draft run test tests suite lint build typecheck check fix error errors
       failing failure warning review diff change changes continue proceed next step ahead carry open create deploy ship
       release status ci latest local good great fine look looks thanks thank work works done finish plan try first before after
       message summary sense sounds right correct perfect nice job exactly better much wrong up out them time`,
      ),
    ].join(' ') + ' 提交 推送 代码 继续 测试 跑 合并 检查 修复 部署 谢谢 好 下一步 没问题 不错 不对',
  ),
);

const SAYS_HOW = pattern(
  `^(?:${MANNER_VERB}|no |not |don'?t |do not |stop \\w+ing|you (?:forgot|missed|keep|left)|we |we'(?:re|ve) |wrong |(?:let'?s )?(?:use|go with|go back to|switch (?:back )?to) )`,
  '\\b(?:instead|rather than|, not|not (?:in|with|on|as|the|an?)|should|must|has to|have to|supposed to|belongs?|(?:go|goes|lives?) (?:in|under|at|on|next|through|before|after|last|first))\\b|, not\\b',
  '^(?:run|install|build|test|start|call|do|make|add|commit|push|deploy)\\b.* (?:with|without|via|through|using|from|inside|against|before) ',
  '^(?!i\\b|it\\b|th(?:at|is|ere)\\b|you\\b)[\\w"./ -]{2,40} (?:are|is|uses?|needs?|takes?|gets?|comes?|starts?|ends?|stays?|runs? on) ',
  "^it'?s \\S+ (?:here|not)|\\bplease$",
  '不要|(?<![区分特级类识性个])别|不是|而不|应该|要用|得用|放[在到]|要[加写放带走]|^用|[^不]用 ?[a-z"\\u3400-\\u9fff]|又忘|漏了|^(?:改|换)[成回]|[^要]走 ?[a-z]',
);
const REPORTS_FAULT = pattern(
  "\\b(?:still|fail\\w*|broken?|breaks|crash\\w*|errors? out|(?:doesn'?t|didn'?t|not|isn'?t) work\\w*|same (?:error|issue|problem)|(?:is|are) (?:red|green|down|flaky|slow|stuck|passing|done|ready|back|merged|fine|good|ok|up|running|hanging))\\b",
  '报错|失败|还是不|不行|挂了|崩了',
);
const ERRAND = opening(
  '(?:write|keep|put|use|log|leave|call|be|ask|format|sort|group|mark|end|return) (?:me|an?|up|some|going|it|this|that|them|the (?:\\w+ )?(?:skill|agent|subagent|plan|summary|tests?|code|changelog|pr|release notes|commit message)$)\\b',
  'write (?:unit |the )?(?:tests|docs|release notes) for\\b',
);

const MAX_CHARS = 200;
export const MAX_CORRECTION_MESSAGE_CHARS = 2000;

/** The sentences of a typed message that say how something should be done, without any word that makes them a rule. */
export function findCorrections({
  id: message,
  text: original,
  timestamp,
}: Pick<Message, 'id' | 'text' | 'timestamp'>): Statement[] {
  if (original.length > MAX_CORRECTION_MESSAGE_CHARS) return [];
  const own = ownWords(original);
  return parseSentences(own).flatMap((sentence): Statement[] => {
    const { language, clauses } = sentence;
    const first = clauses.findIndex(({ text }) => SAYS_HOW.test(text) || !language.task.test(text));
    const rest = first === -1 ? [] : clauses.slice(first);
    const taskAt = rest.findIndex(
      ({ whole }, at) => at > 0 && language.task.test(whole) && !language.sequel.test(whole),
    );
    const [start, end] = [rest[0]?.start, rest.at(taskAt === -1 ? -1 : taskAt - 1)?.end];
    if (start === undefined || end === undefined || end - start > MAX_CHARS || isQuestion(sentence)) return [];
    const text = own.slice(start, end);
    const vetoes = [
      language.question,
      language.temporary,
      language.hypothetical,
      language.hearsay,
      language.dangling,
      language.pronoun,
      REPORTS_FAULT,
    ];
    if (!SAYS_HOW.test(text) || vetoes.some((veto) => veto.test(text))) return [];
    if (ERRAND.test(text) && !/\b(?:not|instead)\b/.test(text)) return [];
    const quote = original.slice(start, end);
    if ([...claimOf(quote).all].every((term) => ROUTINE.has(term)) || quote.includes(REDACTED)) return [];
    const body = absoluteDates(quote, new Date(timestamp));
    // "Use npm instead" is mostly about the command at hand.
    const revises = language.change.test(own.slice(0, end).replace(/\binstead\b(?! of)/, ''));
    return [{ op: 'keep', message, quote, body, type: 'feedback', reach: 'unsaid', revises }];
  });
}
