import { counted, number } from '../format.js';
import { Empty } from '../parts/basics.js';
import type { OutputOf } from '../state/api.js';
import { hrefTo, hrefWith } from '../state/route.js';

export type Counts = OutputOf<'web.overview'>;

function Read({ counts: { sessions, messages, projects, read, waiting, failed } }: { counts: Counts }) {
  const rest = [
    waiting > 0 && `${number(waiting)} not yet`,
    failed > 0 && `${number(failed)} failed`,
    sessions > read + waiting + failed && `${number(sessions - read - waiting - failed)} stored for search only`,
  ].filter(Boolean);
  return (
    <span>
      Read{' '}
      <a href={hrefTo('sessions')}>
        {read < sessions && `${number(read)} of `}
        {counted(sessions, 'session')}
      </a>{' '}
      with {counted(messages, 'message')}
      {projects > 1 && ` in ${counted(projects, 'project')}`}
      {rest.length > 0 && ` (${rest.join(', ')})`}.
    </span>
  );
}

const Learned = ({ counts: { memories, lessons, tasks, toReview } }: { counts: Counts }) => (
  <span>
    {memories === 0 ? 'No memories so far' : counted(memories, 'memory', 'memories')}
    {lessons > 0 && (
      <>
        , among them <a href={hrefTo('wiki', { section: 'lessons' })}>{counted(lessons, 'lesson')}</a>
      </>
    )}
    {tasks > 0 && (
      <>
        , and <a href={hrefTo('wiki', { section: 'tasks' })}>{counted(tasks, 'task record')}</a>
      </>
    )}
    . {toReview > 0 && <a href={hrefTo('review')}>{counted(toReview, 'item waits', 'items wait')} for your review.</a>}
  </span>
);

/** What was read, and what came of it. */
export const Overview = ({ counts }: { counts: Counts }) => (
  <p class="overview">
    {counts.sessions > 0 && <Read counts={counts} />} <Learned counts={counts} />
  </p>
);

function whyNoMemories({ toReview, waiting }: Counts): string {
  if (toReview > 0) return 'Nothing is certain yet';
  return waiting > 0 ? 'Sessions are waiting to be read' : 'Nothing lasting was found';
}

export function NoMemories({ counts }: { counts: Counts }) {
  const { sessions, toReview, hasModel } = counts;
  const writeOne = (
    <p>
      Or <a href={hrefWith({ new: '1' })}>write the first memory yourself</a>.
    </p>
  );
  if (sessions + toReview === 0)
    return (
      <Empty icon="memories" title="No memories yet">
        <p>dreamd learns from what you type to your agents. This connects them, and reads their past sessions:</p>
        <pre>dreamd setup</pre>
        {writeOne}
      </Empty>
    );
  return (
    <Empty icon="memories" title={whyNoMemories(counts)}>
      <Overview counts={counts} />
      {toReview > 0 && (
        <a class="button primary" href={hrefTo('review')}>
          Go through them
        </a>
      )}
      {!hasModel && (
        <p>
          Without a model, only sentences that plainly last are kept. To let your agent's model read the sessions, run{' '}
          <code>dreamd setup</code>.
        </p>
      )}
      {writeOne}
    </Empty>
  );
}
