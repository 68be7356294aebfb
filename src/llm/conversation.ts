import type { z } from 'zod';
import type { JsonObject } from '../util/json.js';
import { answerIn } from './answer.js';
import type { Model, ModelCall } from './model.js';
import type { AnthropicPrefix, Turn } from './provider.js';
import { schemaOf } from './schema.js';

/** What stays the same from call to call, and so what a provider's cache can serve. */
export type Opening =
  | {
      system: string;
      /** Material that changes seldom, such as the notes. It comes before the first question. */
      context?: string;
    }
  | { anthropicPrefix: AnthropicPrefix };

/** Questions to a model, asked one at a time. Each sees the earlier ones that succeeded, with their answers. */
export class Conversation {
  private turns: Turn[] = [];

  constructor(
    private readonly model: Model,
    private readonly call: ModelCall,
    private readonly opening: Opening,
  ) {}

  /** Asks for JSON of this shape. `maxTokens` is for the answer alone. Throws `ModelFailure`. */
  askFor<Shape extends z.ZodObject>(shape: Shape, question: string, maxTokens: number): Promise<z.output<Shape>> {
    return this.ask(question, maxTokens, (answer) => answerIn(answer, shape), schemaOf(shape));
  }

  /** `read` throws `ModelFailure` if the answer is of no use. */
  ask<Result>(
    question: string,
    maxTokens: number,
    read: (answer: string) => Result,
    schema?: JsonObject,
  ): Promise<Result> {
    const turns: Turn[] = [...this.turns, { role: 'user', text: question }];
    return this.model.ask(
      this.call,
      { system: '', context: '', ...this.opening, turns, schema },
      maxTokens,
      (answer) => {
        const result = read(answer);
        this.turns = [...turns, { role: 'assistant', text: answer }];
        return result;
      },
    );
  }
}
