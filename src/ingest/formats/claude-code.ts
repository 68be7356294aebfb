import type { Part } from '../../storage/messages/types.js';
import { wordSet } from '../../text/strings.js';
import { asObject, asText, type JsonObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { withoutHuman } from '../origin.js';
import { addAnswers } from './answers.js';
import { addParts, derivedId, partsOf, textOrEmpty } from './content.js';
import type { LineFormat, RecordReader, Sink } from './format.js';
import { Tree } from './rewinds.js';

const BOOKKEEPING = wordSet(
  `system progress summary attachment file-history-snapshot queue-operation last-prompt custom-title mode permission-mode
   api-request api-request-blob api-request-route api-request-shape atis-latch cost-state`,
);

/** How the result of AskUserQuestion opens. */
const ANSWERED = /^[\w ]{0,40}\banswered\b/;

function isInjected(record: JsonObject): boolean {
  const kind = asObject(record.origin).kind;
  return Boolean(
    record.isMeta ||
      record.isSidechain ||
      record.isCompactSummary ||
      record.planContent ||
      record.promptSource === 'system' ||
      (kind && kind !== 'human'),
  );
}

/** The parts of a record, or undefined for bookkeeping. */
function conversationOf(record: JsonObject): Part[] | undefined {
  const content = asObject(record.message).content;
  if (record.type === 'assistant') return partsOf('assistant', content);
  const attachment = asObject(record.attachment);
  const queued = record.type === 'attachment' && attachment.type === 'queued_command';
  if (record.type !== 'user' && !queued) return undefined;
  const parts = partsOf('user', queued ? attachment.prompt : content);
  const typed = !isInjected(record) && (!queued || (attachment.commandMode === 'prompt' && !isInjected(attachment)));
  return typed ? parts : withoutHuman(parts);
}

/** Adds a record to the tree, and returns its parents if it is a prompt. */
function placeIn(tree: Tree, record: JsonObject, parts: Part[] | undefined): string[] | undefined {
  const id = asText(record.uuid);
  if (!id || record.isSidechain) return undefined;
  // A compaction starts a new tree too, but takes nothing back.
  const isFirst = record.parentUuid === null && record.type !== 'system' && !record.isCompactSummary;
  const parent = isFirst ? null : asText(record.parentUuid);
  if (record.type !== 'assistant' && (parts ?? []).every(({ origin }) => origin === 'harness')) {
    tree.addBookkeeping(id, parent);
    return undefined;
  }
  const parents = tree.addMessage(id, parent);
  // What is typed into a refusal, or queued during a turn, shares its parent with tool results.
  return record.type === 'user' && !parts?.some(({ origin }) => origin === 'tool') ? parents : undefined;
}

function open(sink: Sink): RecordReader {
  let position = 0;
  let tree = new Tree();
  sink.facts.agent = 'claude-code';
  return {
    read(record, line) {
      const parts = conversationOf(record);
      // What a resumed file repeats of an earlier session is a tree of its own.
      const changesSession = record.sessionId && sink.facts.session && record.sessionId !== sink.facts.session;
      if (parts && changesSession) tree = new Tree();
      const parents = placeIn(tree, record, parts);
      if (!parts && !BOOKKEEPING.has(textOrEmpty(record.type))) sink.countUnknown(record.type);
      if (!parts) return;
      if (record.type !== 'attachment' && asObject(record.message).content === undefined) {
        return sink.skip(line, `a ${record.type} record with no message.content`);
      }
      // A resumed file opens with records of the earlier session, so the last id is the file's own.
      sink.facts.session = asText(record.sessionId) ?? sink.facts.session;
      sink.facts.cwd ??= asText(record.cwd);
      // "sdk-cli" is `claude -p`.
      if (textOrEmpty(record.entrypoint).startsWith('sdk-'))
        sink.facts.drivenBy = record.entrypoint === 'sdk-cli' ? 'script' : 'sdk';
      const role = record.type === 'assistant' ? 'assistant' : 'user';
      position++;
      const id = asText(record.uuid) ?? derivedId(position, role, parts);
      const timestamp = readTime(record.timestamp);
      addParts(sink, { id, role, line, timestamp, parents }, parts);
      if (isInjected(record) || !ANSWERED.test(parts[0]?.text ?? '')) return;
      const { questions, answers, annotations } = asObject(record.toolUseResult);
      addAnswers(sink, { id, line, timestamp }, questions, ({ question }) => [
        asObject(answers)[textOrEmpty(question)],
        asObject(asObject(annotations)[textOrEmpty(question)]).notes,
      ]);
    },
  };
}

export const claudeCode: LineFormat = {
  name: 'claude-code',
  recognises: (record) =>
    'uuid' in record && 'sessionId' in record && (record.type === 'user' || record.type === 'assistant'),
  open,
};
