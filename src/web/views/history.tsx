import { useState } from 'preact/hooks';
import { counted } from '../format.js';
import { Action, Badge, Empty, Loaded, Time } from '../parts/basics.js';
import { Edits, PageEdits } from '../parts/diff.js';
import { actorOf, type Change, describeEdit, partsOf } from '../parts/edit-description.js';
import { Heading, Row, Rows, Split } from '../parts/layout.js';
import { Pager, useCursor } from '../parts/pager.js';
import { undo } from '../state/actions.js';
import { useLoad } from '../state/load.js';
import { hrefTo, hrefWith, type Params } from '../state/route.js';

const SOURCES: Partial<Record<Change['cause'], [view: string, label: string]>> = {
  extract: ['sessions', 'Open the session'],
  dream: ['dreams', 'Open the dream'],
  api: ['sessions', 'Open the session'],
  revert: ['history', 'Open the change that it undid'],
};

const EDITS_PER_PAGE = 20;

export function ChangeDiff({ id }: { id: string }) {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded load={useLoad('changes.get', { id, maxEdits: EDITS_PER_PAGE, skipEdits: offset })}>
      {(change) => {
        const { edits, pages, editCount } = change;
        // Undoing a memory also undoes its lines in the wiki, but not the pages that a dream wrote.
        const isOneFact = editCount === 1 && (pages.length === 0 || change.cause !== 'dream');
        const hasSomeLeft =
          editCount > edits.length || [...edits, ...pages].some((edit) => !edit.reverted && !edit.purged);
        return (
          <>
            {editCount > 0 && <Edits edits={edits} change={id} />}
            <Pager
              of="changed memories"
              offset={offset}
              total={editCount}
              size={EDITS_PER_PAGE}
              onPageChange={setOffset}
            />
            <PageEdits diff={change} />
            {hasSomeLeft && !isOneFact && (
              <div class="actions">
                <Action run={() => undo(id)}>Undo all of it</Action>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

const ChangeDetail = ({ id }: { id: string }) => (
  <Loaded load={useLoad('changes.get', { id, maxEdits: 1, maxPages: 0 })}>
    {(change) => {
      const source = SOURCES[change.cause];
      return (
        <article>
          <div>
            <h2>{actorOf(change)}</h2>
            <p class="meta">
              <Time at={change.at} withClock />
              {source && change.source && <a href={hrefTo(source[0], { id: change.source })}>{source[1]}</a>}
            </p>
          </div>
          <ChangeDiff id={id} />
        </article>
      );
    }}
  </Loaded>
);

function titleOf({ edits: [edit], pages }: Change): string {
  if (!edit) return pages.length > 0 ? 'Wiki pages' : 'What was forgotten';
  return (
    partsOf(edit.after ?? edit.before)
      .lines.join(' ')
      .slice(0, 240) || 'Text that was erased for good'
  );
}

function Verb({ change }: { change: Change }) {
  const [edit] = change.edits;
  if (!edit) return null;
  const { verb, tone } = describeEdit(edit);
  return (
    <>
      <Badge tone={tone}>{verb}</Badge>
      {edit.reverted && <Badge>Undone</Badge>}
    </>
  );
}

export function History({ params }: { params: Params }) {
  const { cursor, pager } = useCursor('changes');
  const load = useLoad('changes.list', { limit: 25, maxEdits: 1, maxPages: 1, cursor });
  return (
    <>
      <Heading title="History" about="Every change in every project. Each can be undone, one fact at a time." />
      <Loaded load={load}>
        {({ items, next }) =>
          items.length === 0 ? (
            <Empty icon="history" title="Nothing has changed yet">
              <p>
                <a href={hrefTo('memories', { new: '1' })}>Write a memory</a>, and its history starts here.
              </p>
            </Empty>
          ) : (
            <Split
              label="Change"
              open={params.id}
              detail={<ChangeDetail id={params.id ?? ''} />}
              hint="Choose a change to see or undo it."
            >
              <Rows label="Changes" pager={pager(next)}>
                {items.map((change) => (
                  <Row
                    key={change.id}
                    href={hrefWith({ id: change.id })}
                    isOpen={change.id === params.id}
                    title={titleOf(change)}
                  >
                    <Verb change={change} />
                    <span>{actorOf(change)}</span>
                    <Time at={change.at} withClock />
                    {change.editCount > 1 && (
                      <span>and {counted(change.editCount - 1, 'more memory', 'more memories')}</span>
                    )}
                  </Row>
                ))}
              </Rows>
            </Split>
          )
        }
      </Loaded>
    </>
  );
}
