import { counted, number } from '../format.js';
import { Empty, Loaded, SearchBox, Time } from '../parts/basics.js';
import { Heading, Row, Rows, Split } from '../parts/layout.js';
import { PAGE_SIZE, Pager } from '../parts/pager.js';
import { useDebounced, useLoad } from '../state/load.js';
import { hrefTo, hrefWith, offsetIn, type Params, replaceParams, scopeOf } from '../state/route.js';
import { SessionDetail, SessionMeta } from './session.js';

const hrefToSession = (id = '', message = ''): string => hrefWith({ id, message, memory: '', show: '', from: '' });

function Hits({ params, q }: { params: Params; q: string }) {
  return (
    <Loaded load={useLoad('search', { ...scopeOf(params), q, in: 'transcripts', limit: PAGE_SIZE })}>
      {({ hits }) => (
        <div class="scroller">
          {hits.length === 0 && (
            <Empty icon="sessions" title="No message matches">
              <p>
                Try all projects. If it is not there either, that session never reached dreamd:{' '}
                <code>dreamd doctor</code> checks the hooks.
              </p>
            </Empty>
          )}
          <ul class="rows" aria-label="Messages found">
            {hits.map(({ id, session, project, timestamp, text }) => (
              <Row
                key={`${session} ${id}`}
                href={hrefToSession(session, id)}
                isOpen={session === params.id && id === params.message}
                title={text}
              >
                {project && <span>{project}</span>}
                {timestamp && <Time at={timestamp} withClock />}
              </Row>
            ))}
          </ul>
          {hits.length === PAGE_SIZE && (
            <p class="row muted">These are the best {PAGE_SIZE}. Add a word to narrow them.</p>
          )}
        </div>
      )}
    </Loaded>
  );
}

const NoSessions = () => (
  <Empty icon="sessions" title="No sessions yet">
    <p>This connects your agents, so that their sessions arrive here, and imports their past ones:</p>
    <pre>dreamd setup</pre>
  </Empty>
);

const NoneInScope = () => (
  <Empty icon="sessions" title="No sessions here">
    <p>
      That is for this choice of project.{' '}
      <a href={hrefTo('sessions', { project: '', only: '' })}>Look in all of them.</a>
    </p>
  </Empty>
);

export function Sessions({ params }: { params: Params }) {
  const q = useDebounced(params.q?.trim() ?? '');
  const load = useLoad('web.sessions', { ...scopeOf(params), limit: PAGE_SIZE, offset: offsetIn(params.offset) });
  const NothingHere = params.project || params.only ? NoneInScope : NoSessions;
  return (
    <>
      <Heading title="Sessions" about="What was said, what was kept of it, and why the rest was passed over." />
      {load.data?.total === 0 && !params.id ? (
        <NothingHere />
      ) : (
        <Split
          label="Session"
          open={params.id}
          detail={<SessionDetail params={params} />}
          hint="Why did it not remember something? Search for what you said, and open the message."
        >
          <div class="filters">
            <SearchBox
              label="Search what was said"
              value={params.q ?? ''}
              onInput={(text) => replaceParams({ q: text })}
            />
          </div>
          {q ? (
            <Hits params={params} q={q} />
          ) : (
            <Loaded load={load}>
              {({ items, offset, total }) => (
                <Rows
                  label="Sessions"
                  pager={
                    <Pager
                      of="sessions"
                      offset={offset}
                      total={total}
                      onPageChange={(to) => replaceParams({ offset: String(to) })}
                    />
                  }
                >
                  {items.map((session) => (
                    <Row
                      key={session.id}
                      href={hrefToSession(session.id)}
                      isOpen={session.id === params.id}
                      title={session.opening ?? session.id}
                    >
                      <SessionMeta session={session} />
                      <span>
                        {counted(session.total, 'message')}, {number(session.kept)} kept
                        {session.suggested > 0 && `, ${number(session.suggested)} suggested`}
                      </span>
                    </Row>
                  ))}
                </Rows>
              )}
            </Loaded>
          )}
        </Split>
      )}
    </>
  );
}
