import { useRef, useState } from 'preact/hooks';
import { asSentence, counted } from '../format.js';
import { Action, Button, Empty, Facts, Loaded, Notice, Section, Time } from '../parts/basics.js';
import { EditCard } from '../parts/diff.js';
import { actorOf } from '../parts/edit-description.js';
import { Markdown } from '../parts/markdown.js';
import { MemoryMeta, ownLabels, triggersOf } from '../parts/memory-list.js';
import { useCursor } from '../parts/pager.js';
import { Quotes } from '../parts/quotes.js';
import { announce, pin } from '../state/actions.js';
import { call, type Memory } from '../state/api.js';
import { drafts } from '../state/drafts.js';
import { useLoad } from '../state/load.js';
import { go, hrefTo, hrefWith, route } from '../state/route.js';
import { writeIfUnchanged } from '../state/write-if-unchanged.js';
import { MemoryEditor } from './memory-editor.js';

const AUTHORS: Record<Memory['author'], string> = { person: 'You', agent: 'An agent', team: 'Your team' };

/** Team sync carries only a project's own notes, and none that describe the person. */
const mayShare = ({ author, shared, project, subagent, type, state }: Memory): boolean =>
  author !== 'team' && state !== 'pending' && (shared || (project !== null && subagent === null && type !== 'user'));

function Mentions({ id }: { id: string }) {
  const pages = useLoad('pages.list', { memory: id }).data?.items ?? [];
  return pages.length === 0 ? null : (
    <Section title="In the wiki">
      <p class="actions">
        {pages.map((page) => (
          <a key={page.id} href={hrefTo('wiki', { id: page.id })}>
            {page.title}
          </a>
        ))}
      </p>
    </Section>
  );
}

function Changes({ id }: { id: string }) {
  const { cursor, pager } = useCursor('its history');
  const { data } = useLoad('changes.list', { memory: id, maxEdits: 1, maxPages: 0, limit: 5, cursor });
  return !data?.items.length ? null : (
    <Section title="History">
      <ol class="stack">
        {data.items.map((change) => (
          <li key={change.id}>
            <p class="meta">
              <a href={hrefTo('history', { id: change.id })}>{actorOf(change)}</a>
              <Time at={change.at} withClock />
            </p>
            <ul>{change.edits[0] && <EditCard edit={change.edits[0]} change={change.id} isOpen />}</ul>
          </li>
        ))}
      </ol>
      {pager(data.next)}
    </Section>
  );
}

function MemoryView({ memory, onEdit }: { memory: Memory; onEdit(): void }) {
  const { id, pinned, shared } = memory;
  const toggleSharing = () =>
    shared
      ? call('memories.update', { id, shared: false })
      : writeIfUnchanged([memory], (ifRevision) => call('memories.update', { id, shared: true, ifRevision }));
  const togglePin = () =>
    pinned ? call('memories.update', { id, pinned: false }) : pin({ id, pinned, seenFrom: route.value.params.project });
  const forget = async () =>
    announce(
      'Forgotten.',
      (await writeIfUnchanged([memory], (ifRevision) => call('memories.forget', { id, ifRevision }))).change,
    );
  const facts: [string, preact.ComponentChildren][] = [
    ['Author', memory.sharedBy ?? AUTHORS[memory.author]],
    ['File', <code key="path">{memory.path}</code>],
  ];
  const labels = ownLabels(memory);
  if (memory.timesSaid > 1) facts.push(['Came up in', counted(memory.timesSaid, 'session')]);
  if (labels.length > 0) facts.push(['Listed as', labels.join(': ')]);
  if (memory.cues.length > 0) facts.push(['Also found by', memory.cues.join(', ')]);
  return (
    <>
      <h2 class="unseen">{memory.name}</h2>
      <p class="meta">
        <MemoryMeta memory={memory} />
      </p>
      <div class={memory.body.length < 300 ? 'statement' : ''}>
        <Markdown text={memory.body} />
      </div>
      {triggersOf(memory).length > 0 && <Facts facts={triggersOf(memory)} />}
      {memory.stale && <Notice tone="warn">A dream could not confirm this. {asSentence(memory.stale)}</Notice>}
      {memory.state === 'pending' && (
        <Notice tone="warn">
          No agent sees this until you accept it under <a href={hrefTo('review')}>Review</a>.
        </Notice>
      )}
      <div class="actions">
        <Button onClick={onEdit}>Edit</Button>
        <Action run={togglePin}>{pinned ? 'Unpin' : 'Pin'}</Action>
        {mayShare(memory) && <Action run={toggleSharing}>{shared ? 'Stop sharing' : 'Share with team'}</Action>}
        <Action kind="danger" run={forget}>
          Forget
        </Action>
      </div>
      <Section title="Source">
        {memory.evidence.length === 0 ? (
          <p class="muted">It has no quote: it was not learned from a session here.</p>
        ) : (
          <Quotes memory={memory} size={5} />
        )}
      </Section>
      <Mentions id={id} />
      <Section title="Details">
        <Facts facts={facts} />
      </Section>
    </>
  );
}

export function MemoryDetail({ id }: { id: string }) {
  const load = useLoad('memories.get', { id });
  const [isEditing, setEditing] = useState(drafts.has(id));
  const article = useRef<HTMLElement>(null);
  const close = async (saved = id) => {
    if (saved !== id) return go(hrefWith({ id: saved }));
    await load.reload();
    setEditing(false);
    article.current?.parentElement?.focus();
  };
  const missing = (
    <Empty icon="memories" title="This memory is gone">
      <p>It was forgotten, merged or replaced. Its history can bring it back.</p>
    </Empty>
  );
  return (
    <article ref={article}>
      {isEditing && load.data ? (
        <MemoryEditor memory={load.data} onClose={close} />
      ) : (
        <>
          <Loaded load={load} missing={missing}>
            {(memory) => <MemoryView memory={memory} onEdit={() => setEditing(true)} />}
          </Loaded>
          {!load.isStale && <Changes id={id} />}
        </>
      )}
    </article>
  );
}
