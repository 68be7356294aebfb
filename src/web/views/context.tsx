import { counted, number } from '../format.js';
import { Badge, Empty, Loaded } from '../parts/basics.js';
import { Heading, Row } from '../parts/layout.js';
import { MemoryList } from '../parts/memory-list.js';
import { Paged } from '../parts/pager.js';
import type { OutputOf } from '../state/api.js';
import { Cell, useCell } from '../state/cell.js';
import { daemonState, useDebounced, useLoad, useProjects } from '../state/load.js';
import { hrefTo, type Params, scopeOf } from '../state/route.js';

type Answer = OutputOf<'context.get'>;

const REASONS: Record<string, string> = { budget: 'No room in the budget', maxChars: 'Over the character limit' };

/** Kept across views, but out of the address: a goal may be a whole pasted bug report. */
const typedGoal = new Cell('');
const typedBudget = new Cell('');

function Budget({ context: { tokens, included, omittedCount }, budget }: { context: Answer; budget: number }) {
  return (
    <div class="budget">
      <p>
        <span>
          <strong>{number(tokens)}</strong> of {counted(budget, 'token')}
        </span>
        <span class="muted">
          {counted(included.length, 'memory', 'memories')} included, {number(omittedCount)} left out
        </span>
      </p>
      <progress aria-label="Budget used" class={omittedCount > 0 ? 'full' : ''} max={budget} value={tokens} />
    </div>
  );
}

function LeftOut({ omitted, omittedCount }: Answer) {
  if (omittedCount === 0) return <p class="muted">Nothing. Every memory of this scope fits.</p>;
  const reasons = new Map(omitted.map(({ id, reason }) => [id, REASONS[reason] ?? reason]));
  return (
    <>
      <p class="muted">
        Pinned memories go in first, then standing rules by how often you said them, then the rest. Pin one to get it
        in, or name it in the goal. An agent can still find these by search.
        {omittedCount > omitted.length && ` These are the first ${omitted.length} of ${number(omittedCount)}.`}
      </p>
      <MemoryList
        of="memories left out"
        ids={[...reasons.keys()]}
        badge={(id) => <Badge tone="warn">{reasons.get(id)}</Badge>}
      />
    </>
  );
}

function ContextOf({ params }: { params: Params }) {
  const goal = useCell(typedGoal);
  const budgetText = useCell(typedBudget);
  const configured = useCell(daemonState)?.budget;
  const typed = Math.floor(Number(useDebounced(budgetText)));
  const budget = typed >= 1 ? typed : undefined;
  const load = useLoad('context.get', { ...scopeOf(params), goal: useDebounced(goal) || undefined, budget });
  const where = params.project ? `in ${params.project}` : 'outside any project';
  return (
    <div class="page">
      <Heading title="Context" about={`What an agent would start with now, ${where}.`} />
      <div class="card goal">
        <label>
          <span>Goal</span>
          <textarea
            rows={2}
            placeholder="What is the session about to do?"
            value={goal}
            onInput={(event) => typedGoal.set(event.currentTarget.value)}
          />
        </label>
        <label>
          <span>Budget in tokens</span>
          <input
            type="number"
            min={1}
            placeholder={String(configured ?? '')}
            value={budgetText}
            onInput={(event) => typedBudget.set(event.currentTarget.value)}
          />
        </label>
        {load.data && configured && <Budget context={load.data} budget={budget ?? configured} />}
      </div>
      <Loaded load={load}>
        {(context) =>
          !context.text && context.omittedCount === 0 ? (
            <Empty icon="context" title="An agent would get nothing yet">
              <p>
                Choose a project that has memories, or <a href={hrefTo('memories', { new: '1' })}>write one</a>.
              </p>
            </Empty>
          ) : (
            <div class="columns">
              <section aria-label="What the agent gets">
                <h2>What the agent gets</h2>
                <pre class="card">{context.text || 'Nothing: the budget is too small for any memory.'}</pre>
              </section>
              <section aria-label="Left out">
                <h2>Left out</h2>
                <LeftOut {...context} />
              </section>
            </div>
          )
        }
      </Loaded>
    </div>
  );
}

const ProjectChoice = ({ projects }: { projects: string[] }) => (
  <div class="page">
    <Heading title="Context" about="What an agent would start with now." />
    <h2>Pick a project</h2>
    <p class="muted">An agent works in one project, and gets its memories with those that apply everywhere.</p>
    <Paged of="projects" items={projects}>
      {(shown) => (
        <ul class="rows boxed" aria-label="Choices">
          {shown.map((project) => (
            <Row key={project} href={hrefTo('context', { project })} title={project} />
          ))}
          <Row href={hrefTo('context', { only: 'user' })} title="Outside any project" />
        </ul>
      )}
    </Paged>
  </div>
);

const ContextOfAll = ({ params }: { params: Params }) => (
  <Loaded load={useProjects()}>
    {(projects) => (projects.length > 0 ? <ProjectChoice projects={projects} /> : <ContextOf params={params} />)}
  </Loaded>
);

export const Context = ({ params }: { params: Params }) =>
  Object.keys(scopeOf(params)).length > 0 ? <ContextOf params={params} /> : <ContextOfAll params={params} />;
