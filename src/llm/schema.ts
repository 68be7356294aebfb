import { z } from 'zod';
import { isObject, type JsonObject } from '../util/json.js';

/** Keywords that Anthropic's API refuses in a schema. The prompt states them, and the answer is checked in code. */
const UNENFORCED = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'default',
];

export function schemaOf(shape: z.ZodObject): JsonObject {
  const { $schema: _version, ...schema } = z.toJSONSchema(shape, {
    override({ jsonSchema }) {
      // zod gives every integer these bounds, which tell a model nothing.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      // zod's oneOf is a discriminated union, for which anyOf means the same. More servers accept anyOf.
      if (jsonSchema.oneOf) jsonSchema.anyOf = jsonSchema.oneOf;
      delete jsonSchema.oneOf;
    },
  });
  return schema;
}

/** Removes keywords at every depth. A property of the answer that has the name of a keyword stays. */
function without(schema: JsonObject, keywords: string[]): JsonObject {
  const strip = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(strip);
    return isObject(value) ? without(value, keywords) : value;
  };
  const stripEach = (properties: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, strip(value)]));
  return Object.fromEntries(
    Object.entries(schema)
      .filter(([key]) => !keywords.includes(key))
      .map(([key, value]) => [key, key === 'properties' && isObject(value) ? stripEach(value) : strip(value)]),
  );
}

/** The schema as a server is asked to enforce it. */
export const enforceable = (schema: JsonObject): JsonObject => without(schema, UNENFORCED);

/** Ends every prompt that has a schema, because many servers and all programs ignore one that is sent beside it. */
export const schemaInstruction = (schema: JsonObject): string =>
  `Answer with one JSON object of this schema, and nothing else.\n\n${JSON.stringify(without(schema, ['additionalProperties', 'default']))}`;
