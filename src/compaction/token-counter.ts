import type { Calibration, Compaction } from './state.js';
import { type CallerMessage, isFromCaller, type ViewMessage } from './view.js';

/** Counts tokens. Estimates are scaled to the API's last count for the messages which that count covered. */
export class TokenCounter {
  private readonly scale: number;
  /** The tokens of the system prompt and the tools. */
  readonly overhead: number;

  constructor(
    estimatedOverhead: number,
    private readonly calibration: Calibration | undefined,
  ) {
    this.scale = calibration ? calibration.counted / calibration.estimate : 1;
    const calibratedPart = Math.min(estimatedOverhead, calibration?.overhead ?? 0);
    this.overhead = estimatedOverhead + calibratedPart * (this.scale - 1);
  }

  count({ source, estimate, lostThinking }: CallerMessage): number {
    if (!this.calibration) return estimate;
    const { lastLine: lastCountedId, reply } = this.calibration;
    // The API's count of an answer includes its thinking.
    if (source.id === reply?.line && !lostThinking) return Math.max(estimate, reply.tokens);
    return source.id <= lastCountedId ? estimate * this.scale : estimate;
  }

  /** The tokens of a whole request, with the overhead. */
  total(view: ViewMessage[], compaction: Compaction | undefined): number {
    const injectedScale = compaction && compaction.id === this.calibration?.compaction ? this.scale : 1;
    let total = this.overhead;
    for (const item of view) total += isFromCaller(item) ? this.count(item) : item.estimate * injectedScale;
    return Math.round(total);
  }
}
