import { useState } from 'preact/hooks';
import { counted } from '../format.js';
import { Action, Empty, Loaded, Time } from '../parts/basics.js';
import { bodyOf, CAUSES, Edits, PageEdits } from '../parts/diff.js';
import { Heading, Row, Rows, Split } from '../parts/layout.js';
import { Pager, useCursor } from '../parts/pager.js';
import { undo } from '../state/actions.js';
import type { OutputOf } from '../state/api.js';
import { useLoad } from '../state/load.js';
import { hrefTo, hrefWith, type Params } from '../state/route.js';

type Change = OutputOf<'changes.get'>;

const SOURCES: Partial<Record<Change['cause'], [view: string, label: string]>> = {
  extract: ['sessions', 'Open the session'],
  dream: ['dreams', 'Open the dream'],
  revert: ['history', 'Open the change that it undid'],
};

const EDITS_PER_PAGE = 20;

export function ChangeDiff({ id }: { id: string }) {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded load={useLoad('changes.get', { id, maxEdits: EDITS_PER_PAGE, skipEdits: offset })}>
      {(change) => {
        const { edits, pages, editCount } = change;
        const isOneFact = editCount === 1 && pages.length === 0;
        const hasSomeLeft =
          editCount > edits.length || [...edits, ...pages].some((edit) => !edit.reverted && !edit.purged);
        return (
          <>
            {editCount > 0 && <Edits edits={edits} change={id} />}
            <Pager of="changed memories" offset={offset} total={editCount} size={EDITS_PER_PAGE} onTurn={setOffset} />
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
  <Loaded load={useLoad('changes.get', { id, maxEdits: 0, maxPages: 0 })}>
    {(change) => {
      const source = SOURCES[change.cause];
      return (
        <article>
          <div>
            <h2>{CAUSES[change.cause]}</h2>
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
  return bodyOf(edit.after ?? edit.before).slice(0, 240) || 'Text that was erased for good';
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
                    <span>{CAUSES[change.cause]}</span>
                    <Time at={change.at} withClock />
                    {change.editCount > 1 && <span>{counted(change.editCount, 'memory', 'memories')}</span>}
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
