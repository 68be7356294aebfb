import type { Part } from '../storage/messages/types.js';
import { callsIn } from './calls.js';
import { DREAMD_CONTEXT_OPENING } from './origin.js';
import { isCall } from './tool-use.js';

const CALLS_DREAMD = /^\[call mcp_+dreamd|(?:^|[\s;&|"'])dreamd (?:search|context|list|why|log)\b/;
const OPENING_CHARS = 500;

/** Recognises an agent's calls to dreamd itself, and their results. It must see a transcript's tool messages in order. */
export class DreamdCalls {
  private readonly callIds = new Set<string | undefined>();
  /** For a format whose results do not name their call. */
  private lastCallWasToDreamd = false;

  includes(message: Part): boolean {
    const isDreamd = isCall(message) ? this.recordCalls(message) : this.answersCall(message);
    return isDreamd || DREAMD_CONTEXT_OPENING.test(message.text.slice(0, OPENING_CHARS));
  }

  /** Returns whether all calls of the message go to dreamd. */
  private recordCalls({ text, tools }: Part): boolean {
    const calls = text.includes('dreamd') ? callsIn(text) : [];
    const goesToDreamd = calls.map((call) => CALLS_DREAMD.test(call.text.slice(0, OPENING_CHARS)));
    for (const [at, { id }] of (tools?.calls ?? []).entries()) if (id && goesToDreamd[at]) this.callIds.add(id);
    this.lastCallWasToDreamd = calls.length > 0 && goesToDreamd.every(Boolean);
    return this.lastCallWasToDreamd;
  }

  private answersCall({ tools }: Part): boolean {
    const results = tools?.results ?? [];
    const nameTheirCalls = results.some(({ call }) => call);
    return nameTheirCalls ? results.some(({ call }) => this.callIds.has(call)) : this.lastCallWasToDreamd;
  }
}
