import { Transform } from 'node:stream';
import { deserializeMessage } from '@modelcontextprotocol/server';
import { asObject } from '../util/json.js';

/** The JSON-RPC error for a line that is not a valid message, or undefined for a valid one. */
function refusalOf(line: string): object | undefined {
  try {
    if (line.trim()) deserializeMessage(line);
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError)
      return { id: null, error: { code: -32700, message: 'Parse error: the line is not valid JSON.' } };
    const { id } = asObject(JSON.parse(line));
    return {
      id: typeof id === 'string' || typeof id === 'number' ? id : null,
      error: { code: -32600, message: 'Invalid Request: the line is not a JSON-RPC 2.0 message.' },
    };
  }
}

/**
 * Passes MCP's input through unchanged, and answers each invalid line with an error. The SDK ignores such lines, which
 * would leave their sender waiting.
 */
export function answeringBrokenLines(output: NodeJS.WritableStream): Transform {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  let unfinished = '';
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split('\n');
      unfinished = lines.pop() ?? '';
      for (const refusal of lines.map(refusalOf))
        if (refusal) output.write(`${JSON.stringify({ jsonrpc: '2.0', ...refusal })}\n`);
      done(null, chunk);
    },
  });
}
