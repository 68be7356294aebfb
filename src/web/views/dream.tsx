import { capitalised, counted, duration, scopeName } from '../format.js';
import { Action, Badge, Failure, Loaded, Notice, Section, Time, type Tone } from '../parts/basics.js';
import { Counts } from '../parts/counts.js';
import { Edits, PageEdits } from '../parts/diff.js';
import { Icon } from '../parts/icons.js';
import { MemoryList } from '../parts/memory-list.js';
import { Paged } from '../parts/pager.js';
import { Warning } from '../parts/warning.js';
import { announce, toast } from '../state/actions.js';
import { call, type OutputOf } from '../state/api.js';
import { checkForChanges, useLoad, usePolling } from '../state/load.js';
import { ChangeDiff } from './history.js';

type Dream = OutputOf<'dreams.get'>;

const LIVE_POLL_MS = 250;

const PHASES: Record<Dream['phases'][number]['name'], string> = {
  orient: 'Reads the notes and the wiki',
  gather: 'Looks for new evidence',
  consolidate: 'Merges and writes pages',
  prune: 'Retires what has expired',
};

const STATES: Record<Dream['status'] | NonNullable<Dream['outcome']>, [string, Tone]> = {
  pending: ['Queued', 'plain'],
  running: ['Running', 'accent'],
  completed: ['Completed', 'good'],
  failed: ['Failed', 'bad'],
  canceled: ['Canceled', 'plain'],
  applied: ['Applied', 'good'],
  unchanged: ['Nothing to change', 'plain'],
  proposed: ['Waits for review', 'warn'],
  discarded: ['Discarded', 'plain'],
};

function stateOf({ outcome, status, change, skipped, extractions, replacedBy }: Dream): [string, Tone] {
  if (replacedBy) return ['Replaced by a later dream', 'plain'];
  if (change || (outcome !== 'applied' && outcome !== 'unchanged')) return STATES[outcome ?? status];
  if (skipped.length > 0) return ['Nothing left to apply', 'plain'];
  return extractions.length > 0 ? ['Only read the waiting sessions', 'good'] : STATES.unchanged;
}

export function DreamState({ dream }: { dream: Dream }) {
  const [label, tone] = stateOf(dream);
  return <Badge tone={tone}>{label}</Badge>;
}

export function scopeLabel({ scope }: Dream): string {
  if (!scope) return 'All projects';
  return scope.project || scope.subagent ? scopeName(scope) : 'Only what applies everywhere';
}

const isLive = (dream?: Dream): boolean => dream?.status === 'pending' || dream?.status === 'running';

function unfinishedLabel(dream: Dream, isRunning: boolean): string {
  if (isRunning) return 'Running…';
  return isLive(dream) ? 'Waiting' : 'Not run';
}

const Phases = ({ dream }: { dream: Dream }) => (
  <ol class="phases" aria-label="Phases">
    {Object.entries(PHASES).map(([name, about], at) => {
      const done = dream.phases.find((phase) => phase.name === name);
      const isRunning = dream.status === 'running' && at === dream.phases.length;
      return (
        <li key={name} class={done ? 'done' : ''} aria-current={isRunning ? 'step' : undefined}>
          <p>
            {done && <Icon name="check" />}
            <strong>{capitalised(name)}</strong>
            <span class="muted push">{done ? duration(done.ms) : unfinishedLabel(dream, isRunning)}</span>
          </p>
          <Counts of={done?.counts} otherwise={done ? 'Nothing to do' : about} />
        </li>
      );
    })}
  </ol>
);

function reportOn({ status, outcome, change, skipped, extractions }: Dream): string {
  const stays =
    extractions.length > 0 ? ' What it first learned from the waiting sessions stays, and can be undone below.' : '';
  if (status === 'canceled') return `Canceled.${stays}`;
  if (outcome === 'discarded')
    return `Discarded. None of the proposal was applied, and no later dream does it unasked.${stays}`;
  if (!change) return 'Nothing left to apply: all that it would change has changed in the meantime.';
  const rest = counted(skipped.length, 'memory', 'memories');
  return skipped.length > 0
    ? `Applied, but for ${rest} that changed in the meantime.`
    : 'Applied. Each fact can still be undone.';
}

function Decision({ dream }: { dream: Dream }) {
  const decide = (action: 'apply' | 'discard' | 'cancel') => async () => {
    const result = await call(`dreams.${action}`, { id: dream.id });
    if (action === 'cancel' && result.status !== 'canceled')
      toast.set({ text: 'It ended before it could be canceled.' });
    else announce(reportOn(result), result.change);
  };
  if (isLive(dream)) return <Action run={decide('cancel')}>Cancel</Action>;
  if (dream.outcome !== 'proposed') return null;
  return (
    <div class="actions">
      <Action kind="primary" run={decide('apply')}>
        Apply
      </Action>
      <Action run={decide('discard')}>Discard</Action>
    </div>
  );
}

const WarningList = ({ title, warnings }: { title: string; warnings: string[] }) =>
  warnings.length === 0 ? null : (
    <Notice tone="warn">
      <strong>{title}</strong>
      {warnings.map((warning, at) => (
        <Warning key={at} text={warning} />
      ))}
    </Notice>
  );

export function DreamDetail({ id }: { id: string }) {
  const load = useLoad('dreams.get', { id });
  usePolling(() => (isLive(load.data) ? Promise.all([load.reload(), checkForChanges()]) : undefined), LIVE_POLL_MS);
  return (
    <Loaded load={load}>
      {(dream) => (
        <article>
          <div class="title">
            <div>
              <h2>
                Dream of <Time at={dream.createdAt} withClock />
              </h2>
              <p class="meta" aria-live="polite">
                <DreamState dream={dream} />
                <span>{scopeLabel(dream)}</span>
              </p>
            </div>
            <Decision dream={dream} />
          </div>
          <Phases dream={dream} />
          {dream.error && <Failure error={dream.error} />}
          <WarningList title="The guard held this dream for review." warnings={dream.guard} />
          <WarningList title="Warnings" warnings={dream.warnings} />
          {dream.proposal && (
            <Section title="What it would change">
              <Paged of="changed memories" items={dream.proposal.edits}>
                {(edits) => <Edits edits={edits} />}
              </Paged>
              <PageEdits diff={dream.proposal} />
            </Section>
          )}
          {dream.extractions.length > 0 && (
            <Section title="What it learned first, from the sessions that were waiting">
              <Paged of="sessions read" items={dream.extractions}>
                {(ids) => ids.map((change) => <ChangeDiff key={change} id={change} />)}
              </Paged>
            </Section>
          )}
          {dream.change && (
            <Section title="What it changed">
              <ChangeDiff id={dream.change} />
            </Section>
          )}
          {dream.skipped.length > 0 && (
            <Section title={`${dream.proposal ? 'Will be left' : 'Left'} alone, since they changed in the meantime`}>
              <MemoryList of="memories left alone" ids={dream.skipped} />
            </Section>
          )}
          <Section title="Spend">
            <Counts of={dream.usage} otherwise="No model was called." />
          </Section>
        </article>
      )}
    </Loaded>
  );
}
