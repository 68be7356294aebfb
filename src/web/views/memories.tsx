import { capitalised, number } from '../format.js';
import { Choice, Empty, Loaded, SearchBox } from '../parts/basics.js';
import { Icon } from '../parts/icons.js';
import { Heading, Row, Split } from '../parts/layout.js';
import { MemoryMeta, type Preview, TYPES } from '../parts/memory-list.js';
import { PAGE_SIZE, Pager } from '../parts/pager.js';
import { useDebounced, useLoad } from '../state/load.js';
import { go, hrefTo, hrefWith, offsetIn, type Params, replaceParams, scopeOf } from '../state/route.js';
import { MemoryDetail } from './memory.js';
import { MemoryEditor } from './memory-editor.js';
import { NoMemories, Overview } from './overview.js';

const NoMatch = ({ q }: { q: string }) => (
  <Empty icon="memories" title="No memory matches">
    <p>
      Try fewer words, another type or all projects.{' '}
      {q && <a href={hrefTo('sessions', { q })}>Search the sessions to see why it was not kept.</a>}
    </p>
  </Empty>
);

export function Memories({ params }: { params: Params }) {
  const names = Object.keys(TYPES) as Preview['type'][];
  const type = names.find((name) => name === params.type);
  const q = useDebounced(params.q?.trim() ?? '');
  const load = useLoad('web.memories', {
    ...scopeOf(params),
    q,
    type,
    limit: PAGE_SIZE,
    offset: offsetIn(params.offset),
  });
  const overview = useLoad('web.overview', scopeOf(params));
  const counts = load.data?.types;
  const all = names.reduce((sum, name) => sum + (counts?.[name] ?? 0), 0);
  const open = params.new ? 'new' : params.id && `memory ${params.id}`;
  const isEmpty = counts && all === 0 && !load.isStale && !q && !params.q && !open;
  const option = (name: string, label: string, count = 0): [string, preact.ComponentChildren] => [
    name,
    <>
      {label} <span class="muted">{number(count)}</span>
    </>,
  ];
  const detail = params.new ? (
    <MemoryEditor project={params.project ?? null} onClose={(id) => go(hrefWith({ new: '', id }))} />
  ) : (
    <MemoryDetail id={params.id ?? ''} />
  );
  return (
    <>
      <Heading title="Memories" about="One fact each, with the words it came from.">
        <a class="button primary" href={hrefWith({ new: '1', id: '' })}>
          <Icon name="plus" /> New memory
        </a>
      </Heading>
      {!isEmpty && overview.data && <Overview counts={overview.data} />}
      {isEmpty ? (
        <Loaded load={overview}>{(data) => <NoMemories counts={data} />}</Loaded>
      ) : (
        <Split label="Memory" open={open} detail={detail} hint="Choose a memory to see where it came from.">
          <div class="filters">
            <SearchBox
              label="Search memories"
              value={params.q ?? ''}
              onInput={(text) => replaceParams({ q: text, offset: '' })}
            />
            <Choice
              label="Type"
              value={type ?? ''}
              options={[
                option('', 'All', all),
                ...names.map((name) => option(name, capitalised(name), counts?.[name])),
              ]}
              onChange={(name) => replaceParams({ type: name, offset: '' })}
            />
          </div>
          <Loaded load={load}>
            {({ items, offset, total }) => (
              <div class="scroller">
                {total === 0 && (q || type) && <NoMatch q={q} />}
                <ul class="rows" aria-label="Memories">
                  {items.map((memory) => (
                    <Row
                      key={memory.id}
                      href={hrefWith({ id: memory.id, new: '' })}
                      isOpen={memory.id === params.id}
                      title={memory.text}
                    >
                      <MemoryMeta memory={memory} />
                    </Row>
                  ))}
                </ul>
                <Pager
                  of="memories"
                  offset={offset}
                  total={total}
                  onPageChange={(to) => replaceParams({ offset: String(to) })}
                />
              </div>
            )}
          </Loaded>
        </Split>
      )}
    </>
  );
}
