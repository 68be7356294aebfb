import type { Served } from '../../storage/served.js';
import type { ReadEffects } from '../protocol.js';

/** Each message wakes the writer, and may cost it a flush to disk. Those of this time go as one. */
const GATHER_MS = 250;

const noEffects = (): ReadEffects => ({ served: new Map(), reads: [], recalls: [], hasSessionStarted: false });

/** Gathers what reads leave to be stored, and sends it to the writer after they have been answered. */
export class Outbox {
  private effects: ReadEffects | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    /** Resolves to whether the served records were stored. */
    private readonly send: (effects: ReadEffects) => Promise<boolean>,
    private readonly onStored: (served: Map<string, Served>) => void,
  ) {}

  /** What will be sent next. Add to it. */
  get next(): ReadEffects {
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
    this.effects ??= noEffects();
    return this.effects;
  }

  /** Call it before any other request, so that the writer learns of things in the order in which they happened. */
  async flush(): Promise<void> {
    const { effects } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.effects = undefined;
    if (effects && (await this.send(effects))) this.onStored(effects.served);
  }
}
