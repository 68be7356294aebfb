import { clip } from '../text/strings.js';
import { asArray, asObject, asText } from '../util/json.js';

/** A tool call as the transcript holds it: its name, then a line for each argument. */
export interface Call {
  name: string;
  text: string;
}

export const PATH_ARGUMENTS = ['file_path', 'filePath', 'path', 'notebook_path', 'target_file', 'filename', 'file'];

export const callsIn = (stored: string): Call[] =>
  stored.split(/(?:^|\n\n)(?=\[call [^\]\n]+\](?:\n|$))/).flatMap((text) => {
    const name = /^\[call ([^\]\n]+)\]/.exec(text)?.[1];
    return name ? { name, text } : [];
  });

/** The first line of the first of these arguments that the call has. */
export const argumentOf = ({ text }: Call, ...names: string[]): string | undefined =>
  names.map((name) => new RegExp(`^${name}: (.+)$`, 'm').exec(text)?.[1]).find(Boolean);

export interface Todo {
  text: string;
  status: string;
}

/** The list that a call of a to-do or plan tool sets, or undefined for any other call. */
export function todosOf(call: Call): Todo[] | undefined {
  const json = /todo|plan/i.test(call.name) ? argumentOf(call, 'todos', 'plan') : undefined;
  if (!json?.startsWith('[')) return undefined;
  try {
    return asArray(JSON.parse(json)).flatMap((item) => {
      const { content, step, title, text, task, status, done } = asObject(item);
      const words = asText(content ?? step ?? title ?? text ?? task ?? item);
      return words ? { text: clip(words, 200), status: asText(status) ?? (done ? 'completed' : 'pending') } : [];
    });
  } catch {
    // A plan in prose may open with a bracket too.
    return undefined;
  }
}

export const isOpen = ({ status }: Todo): boolean => !/^(?:completed?|done|cancell?ed)$/i.test(status);
