import { z } from 'zod';
import { Conversation } from '../../llm/conversation.js';
import { ModelFailure } from '../../llm/failure.js';
import { loadPrompt } from '../../llm/load-prompt.js';
import type { Model, ModelCall } from '../../llm/model.js';
import { clip } from '../../text/strings.js';
import { type Judge, VERDICTS } from './judge.js';

const MAX_PAIRS = 20;
const BODY_CHARS = 600;
const MAX_TOKENS = 512;

const answer = z.object({ verdicts: z.array(z.enum(VERDICTS)).default([]) });

/** Asks about all pairs in one call. What the model does not answer stays unsure, which loses nothing. */
export const modelJudge = (model: Model, call: ModelCall): Judge => ({
  async compare(pairs) {
    const question = pairs
      .slice(0, MAX_PAIRS)
      .map(
        ({ newer, older }, at) =>
          `${at + 1}. Older: ${clip(older.body, BODY_CHARS)}\n   Newer: ${clip(newer.body, BODY_CHARS)}`,
      );
    try {
      const conversation = new Conversation(model, call, { system: loadPrompt('judge', 'learn') });
      const { verdicts } = await conversation.askFor(answer, question.join('\n'), MAX_TOKENS);
      return pairs.map((_, at) => (verdicts.length === question.length && verdicts[at]) || 'unsure');
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      return pairs.map(() => 'unsure');
    }
  },
});
