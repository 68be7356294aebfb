import { useState } from 'preact/hooks';
import { counted, number } from '../format.js';
import { Action, Badge, Choice, Empty, Facts, Loaded, Notice, Time, type Tone } from '../parts/basics.js';
import { countsIn } from '../parts/counts.js';
import { MemoryList } from '../parts/memory-list.js';
import { PAGE_SIZE, Paged, Pager } from '../parts/pager.js';
import { toast } from '../state/actions.js';
import { call, type OutputOf } from '../state/api.js';
import { useLoad } from '../state/load.js';
import { hrefTo, hrefWith, offsetIn, type Params, replaceParams } from '../state/route.js';
import { Message } from './message.js';
import { SessionLearned } from './session-learned.js';

type Session = OutputOf<'web.transcript'>['session'];
type Receipt = OutputOf<'sessions.extract'>;

const UNREAD: Record<Exclude<Session['state'], 'done'>, [label: string, tone: Tone, why: string]> = {
  waiting: ['Waiting', 'warn', 'Its newest messages will be read once the session has gone idle.'],
  extracting: ['Being read', 'accent', 'It is being read now.'],
  failed: ['Failed', 'bad', 'Reading it failed.'],
  stored: ['Search only', 'plain', 'It was stored for search only, so nothing is learned from it unless you ask.'],
};

export const SessionMeta = ({ session: { state, agent, project, lastSaidAt } }: { session: Session }) => (
  <>
    {state !== 'done' && <Badge tone={UNREAD[state][1]}>{UNREAD[state][0]}</Badge>}
    {agent && <span>{agent}</span>}
    {project && <span>{project}</span>}
    {lastSaidAt && <Time at={lastSaidAt} />}
  </>
);

function Unread({ session: { id, state, error } }: { session: Session }) {
  if (state === 'done') return null;
  const [, tone, why] = UNREAD[state];
  const read = async () => {
    const { read, kept, suggested = [] } = await call('sessions.extract', { id });
    const waiting =
      suggested.length > 0 ? ` ${counted(suggested.length, 'suggestion waits', 'suggestions wait')} for review.` : '';
    toast.set({ text: `Read ${counted(read, 'message')} and kept ${number(kept.length)}.${waiting}` });
  };
  return (
    <Notice tone={tone}>
      <div class="title">
        <span>
          {why} {error}
        </span>
        {state !== 'extracting' && <Action run={read}>Read it now</Action>}
      </div>
    </Notice>
  );
}

function ReceiptCard({ receipt }: { receipt: Receipt }) {
  const { engine, read, kept, suggested = [], forgotten, rejected, usage } = receipt;
  const counts = countsIn({
    messagesRead: read,
    kept: kept.length,
    suggested: suggested.length,
    forgotten: forgotten.length,
    passedOver: rejected.length,
    ...usage,
  });
  return (
    <li class="stack">
      <Facts facts={[['Read at', <Time key="at" at={receipt.at} withClock />], ['Engine', engine], ...counts]} />
      {kept.length > 0 && <MemoryList of={`memories kept at ${receipt.at}`} ids={kept} />}
    </li>
  );
}

/** Loaded only when opened, since the receipts of a long session are large. */
const Receipts = ({ id }: { id: string }) => (
  <Loaded load={useLoad('sessions.get', { id })}>
    {({ receipts }) =>
      receipts.length === 0 ? (
        <p class="muted">None yet. Each reading of the session leaves one.</p>
      ) : (
        <Paged of="receipts" items={receipts.toReversed()} size={3}>
          {(shown) => (
            <ol class="stack">
              {shown.map((receipt) => (
                <ReceiptCard key={receipt.at} receipt={receipt} />
              ))}
            </ol>
          )}
        </Paged>
      )
    }
  </Loaded>
);

const SHOWN = { all: 'All messages', kept: 'Kept', passedOver: 'Passed over' };
type Show = keyof typeof SHOWN;

export function SessionDetail({ params }: { params: Params }) {
  const { id = '', message, memory, from } = params;
  const show = (Object.keys(SHOWN) as Show[]).find((name) => name === params.show) ?? 'all';
  const around = from === undefined && show === 'all' ? message : undefined;
  const load = useLoad('web.transcript', { id, show, around, offset: offsetIn(from), limit: PAGE_SIZE });
  const [showsReceipts, setShowsReceipts] = useState(false);
  const missing = (
    <Empty icon="sessions" title="That is not stored here">
      <p>It was said on another machine, or its session was erased.</p>
    </Empty>
  );
  return (
    <Loaded load={load} missing={missing}>
      {({ session, items, offset, total }) => (
        <article>
          <div>
            <h2 dir="auto">{session.opening ?? 'Session'}</h2>
            <p class="meta">
              <SessionMeta session={session} />
              <code>{id}</code>
              {message && <a href={hrefWith({ message: '', memory: '', from: '' })}>What was learned</a>}
              {memory && <a href={hrefTo('memories', { id: memory })}>Back to the memory</a>}
            </p>
          </div>
          <Unread session={session} />
          {/* It would push the message that was asked for out of sight as it loads. */}
          {!message && <SessionLearned session={id} />}
          <details onToggle={(event) => setShowsReceipts(event.currentTarget.open)}>
            <summary>
              Receipts: {number(session.kept)} kept,{' '}
              {session.suggested > 0 && `${number(session.suggested)} suggested, `}
              {number(session.passedOver)} passed over
            </summary>
            {showsReceipts && <Receipts id={id} />}
          </details>
          <Choice
            label="Messages to show"
            options={Object.entries(SHOWN)}
            value={show}
            onChange={(name) => replaceParams({ show: name, from: '' })}
          />
          {total === 0 && <p class="muted">There are no such messages.</p>}
          <ol class="stack" aria-label="Messages">
            {items.map((item) => (
              <Message
                key={item.id}
                session={session}
                message={item}
                sought={item.id === around ? { memory, words: params.q } : undefined}
              />
            ))}
          </ol>
          <Pager
            of="messages"
            offset={offset}
            total={total}
            onPageChange={(to) => replaceParams({ from: String(to) })}
          />
        </article>
      )}
    </Loaded>
  );
}
