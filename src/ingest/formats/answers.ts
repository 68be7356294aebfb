import type { IncomingMessage, Part } from '../../storage/messages/types.js';
import { asArray, asObject, asText, type JsonObject } from '../../util/json.js';
import type { Sink } from './format.js';

// An agent that asks a question gets the answer as a tool's result, though a person gave it.

/** Codex puts this before what the person typed beside an option. */
const TYPED_PREFIX = /^user_note: /;
const CODEX_OTHER_OPTION = 'None of the above';

/** The options that an answer names, and the rest, which was typed. Several choices come joined by commas. */
function splitAnswer(question: JsonObject, answer: string): { picked: JsonObject[]; typed: string } {
  const options = asArray(question.options).map(asObject);
  const allowsSeveral = question.multiSelect === true;
  const picked: JsonObject[] = [];
  let rest = answer;
  for (;;) {
    const option = options.find(({ label }) => {
      const name = asText(label);
      return name && (rest === name || (allowsSeveral && rest.startsWith(`${name}, `)));
    });
    if (!option) return { picked, typed: rest === CODEX_OTHER_OPTION ? '' : rest.replace(TYPED_PREFIX, '') };
    picked.push(option);
    rest = rest.slice(`${option.label}, `.length);
  }
}

function partsOfAnswer(question: JsonObject, answer: string): Part[] {
  const { picked, typed } = splitAnswer(question, answer.trim());
  const choices = picked.map(({ label, description }) => [label, asText(description)].filter(Boolean).join(': '));
  const choice: Part = { origin: 'assistant', text: [asText(question.question), ...choices].join('\n→ ') };
  return [...(picked.length > 0 ? [choice] : []), ...(typed ? [{ origin: 'human', text: typed } as const] : [])];
}

/**
 * Adds a message for each answer, after the tool's result that `record` describes. What was typed is the person's.
 * An option that was picked is their choice in the agent's words: see `isChoice`.
 */
export function addAnswers(
  sink: Sink,
  record: Pick<IncomingMessage, 'id' | 'line' | 'timestamp' | 'copied'>,
  questions: unknown,
  answersTo: (question: JsonObject, index: number) => unknown[],
): void {
  const parts = asArray(questions)
    .map(asObject)
    .flatMap((question, index) =>
      answersTo(question, index).flatMap((answer) => partsOfAnswer(question, asText(answer) ?? '')),
    );
  for (const [index, part] of parts.entries())
    sink.add({ ...record, ...part, id: `${record.id}#answer${index}`, role: 'user' });
}
