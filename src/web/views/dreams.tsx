import { useState } from 'preact/hooks';
import { Action, Empty, Loaded, Time } from '../parts/basics.js';
import { Icon } from '../parts/icons.js';
import { Heading, Row, Rows, Split } from '../parts/layout.js';
import { useCursor } from '../parts/pager.js';
import { call } from '../state/api.js';
import { useLoad } from '../state/load.js';
import { go, hrefWith, type Params, scopeOf } from '../state/route.js';
import { DreamDetail, DreamState, scopeLabel } from './dream.js';

export function Dreams({ params }: { params: Params }) {
  const [review, setReview] = useState(true);
  const { cursor, pager } = useCursor('dreams');
  const load = useLoad('dreams.list', { limit: 25, cursor });
  const start = async () => go(hrefWith({ id: (await call('dreams.create', { ...scopeOf(params), review })).id }));
  return (
    <>
      <Heading title="Dreams" about="A dream merges duplicates, retires what is outdated and writes the wiki.">
        <label class="check">
          <input type="checkbox" checked={review} onChange={(event) => setReview(event.currentTarget.checked)} />
          Let me review it first
        </label>
        <Action kind="primary" run={start}>
          <Icon name="dreams" /> Dream now
        </Action>
      </Heading>
      <Loaded load={load}>
        {({ items, next }) =>
          items.length === 0 && !params.id ? (
            <Empty icon="dreams" title="No dreams yet">
              <p>
                Dreams run on a schedule, once there are new sessions. Press “Dream now” to see what one would change.
              </p>
            </Empty>
          ) : (
            <Split
              label="Dream"
              open={params.id}
              detail={<DreamDetail id={params.id ?? ''} />}
              hint="Choose a dream to see what it did."
            >
              <Rows label="Dreams" pager={pager(next)}>
                {items.map((dream) => (
                  <Row
                    key={dream.id}
                    href={hrefWith({ id: dream.id })}
                    isOpen={dream.id === params.id}
                    title={<Time at={dream.createdAt} withClock />}
                  >
                    <DreamState dream={dream} />
                    <span>{scopeLabel(dream)}</span>
                    <span>{dream.trigger === 'manual' ? 'By hand' : 'Scheduled'}</span>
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
