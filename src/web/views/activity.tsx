import { useState } from 'preact/hooks';
import { counted, number, size } from '../format.js';
import { Choice, Facts, Loaded, Notice, Time } from '../parts/basics.js';
import { Heading } from '../parts/layout.js';
import { Paged } from '../parts/pager.js';
import { dayLabel, Plot } from '../parts/plot.js';
import { Warning } from '../parts/warning.js';
import type { OutputOf } from '../state/api.js';
import { useLoad, usePolling } from '../state/load.js';
import { Repeats } from './repeats.js';

type Day = OutputOf<'web.activity'>['days'][number];

/** Recalls and warnings do not change the stamp that the page polls, so this view polls for them itself. */
const RECALLS_POLL_MS = 10_000;

const Status = ({ status }: { status: OutputOf<'status.get'> }) => (
  <>
    {status.warnings.length > 0 && (
      <Paged of="warnings" items={status.warnings} size={5}>
        {(warnings) => (
          <Notice tone="warn">
            {warnings.map((warning) => (
              <Warning key={warning} text={warning} />
            ))}
          </Notice>
        )}
      </Paged>
    )}
    <div class="tiles">
      <Facts
        facts={[
          ['Memories', number(status.memories)],
          ['Sessions', number(status.sessions.total)],
          ['Engine', status.engine],
          ['Last dream', status.dream.last ? <Time at={status.dream.last} /> : 'Never'],
          ['Next dream', status.dream.next ? <Time at={status.dream.next} /> : 'Not scheduled'],
        ]}
      />
    </div>
    <Repeats report={status.repeats} />
  </>
);

const sizeOn = ({ memories, bytes }: Day): string => `${counted(memories, 'note file')}, ${size(bytes)}`;

function Plots({ days, cap }: { days: Day[]; cap: number | undefined }) {
  const sumOf = (name: 'recalls' | 'tokens', unit: string) => ({
    summary: `${counted(
      days.reduce((sum, day) => sum + day[name], 0),
      unit,
    )} in ${days.length} days`,
    points: days.map((day) => ({ day: day.day, value: day[name], text: counted(day[name], unit) })),
  });
  const spend = sumOf('tokens', 'token');
  return (
    <>
      <div class="plots">
        <Plot
          title="Memory size"
          summary={`${sizeOn(days.at(-1) as Day)} now`}
          points={days.map((day) => ({ day: day.day, value: day.memories, text: sizeOn(day) }))}
        >
          Connect an agent, and this fills as you work.
        </Plot>
        <Plot title="Recalls" {...sumOf('recalls', 'recall')}>
          No agent has read the memory in this time.
        </Plot>
        <Plot
          title="Token spend"
          {...spend}
          summary={cap ? `${spend.summary}, capped at ${number(cap)} a day` : spend.summary}
        >
          Nothing spent. Only a model uses tokens.
        </Plot>
      </div>
      <details>
        <summary>The same as a table</summary>
        <table>
          <thead>
            <tr>
              {['Day', 'Note files', 'Size', 'Recalls', 'Tokens'].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {days.toReversed().map(({ day, memories, bytes, recalls, tokens }) => (
              <tr key={day}>
                <th scope="row">{dayLabel(day)}</th>
                <td>{number(memories)}</td>
                <td>{size(bytes)}</td>
                <td>{number(recalls)}</td>
                <td>{number(tokens)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </>
  );
}

export function Activity() {
  const [days, setDays] = useState(30);
  const status = useLoad('status.get', {});
  const activity = useLoad('web.activity', { days });
  usePolling(() => activity.data && Promise.all([activity.reload(), status.reload()]), RECALLS_POLL_MS);
  return (
    <div class="page">
      <Heading title="Activity" about="All projects together. Days are in UTC.">
        <Choice<number>
          label="Period"
          options={[7, 30, 90].map((count) => [count, `${count} days`])}
          value={days}
          onChange={setDays}
        />
      </Heading>
      <Loaded load={status}>{(data) => <Status status={data} />}</Loaded>
      <Loaded load={activity}>{(data) => <Plots days={data.days} cap={status.data?.spend.dailyTokens} />}</Loaded>
    </div>
  );
}
