import { useState } from 'preact/hooks';
import type { Parent } from './basics.js';

const DAY_LABEL = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

export const dayLabel = (day: string): string => DAY_LABEL.format(new Date(day));

/** A round number at or above the value, whose half is a whole number. */
function ceilingOf(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [2, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= value) ?? value;
}

interface PlotProps extends Parent {
  title: string;
  summary: string;
  points: { day: string; value: number; text: string }[];
}

/** A bar for each day. `children` is what to say when all are zero. */
export function Plot({ title, summary, points, children }: PlotProps) {
  const [pointed, setPointed] = useState<number>();
  const most = Math.max(...points.map(({ value }) => value));
  const top = ceilingOf(most);
  const point = points[pointed ?? -1];
  const pointAt = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    setPointed(Math.floor(((clientX - left) / width) * points.length));
  };
  const ticks = [points[0], points[Math.floor(points.length / 2)], points.at(-1)];
  return (
    <figure class="card plot">
      <figcaption>
        <h2>{title}</h2>
        <span class="muted">{point ? `${dayLabel(point.day)}: ${point.text}` : summary}</span>
      </figcaption>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{(most > 0 || value === 0) && COMPACT.format(value)}</span>
        ))}
      </div>
      <svg
        role="img"
        aria-label={`${title} by day: ${summary}`}
        viewBox={`0 0 ${points.length} ${top}`}
        preserveAspectRatio="none"
        onPointerMove={pointAt}
        onPointerLeave={() => setPointed(undefined)}
      >
        <path d={[0, top / 2, top].map((y) => `M0 ${y}H${points.length}`).join('')} />
        {points.map(({ day, value }, at) => (
          <rect
            key={day}
            class={at === pointed ? 'pointed' : ''}
            x={at + 0.12}
            width={0.76}
            y={top - value}
            height={value}
          />
        ))}
      </svg>
      {most === 0 && <p class="nothing muted">{children}</p>}
      <div class="days" aria-hidden="true">
        {ticks.map((tick) => tick && <span key={tick.day}>{dayLabel(tick.day)}</span>)}
      </div>
    </figure>
  );
}
