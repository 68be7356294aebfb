import type { ComponentChildren, ComponentType } from 'preact';
import { counted, scopeName } from '../format.js';
import { Choice, Empty, Loaded, type Parent } from '../parts/basics.js';
import { Heading, Row, Rows, Split } from '../parts/layout.js';
import { MemoryMeta } from '../parts/memory-list.js';
import { PAGE_SIZE, Pager, useCursor } from '../parts/pager.js';
import { TaskMeta, TaskParts } from '../parts/tasks.js';
import { useLoad } from '../state/load.js';
import { go, hrefTo, hrefWith, offsetIn, type Params, replaceParams, scopeOf } from '../state/route.js';
import { MemoryDetail } from './memory.js';
import { PageDetail } from './wiki-page.js';

const NeedsModel = ({ title, children }: Parent & { title: string }) => (
  <Empty icon="wiki" title={title}>
    <p>
      {children} That takes a model, which <code>dreamd setup</code> turns on.
    </p>
  </Empty>
);

interface WikiListProps<Item> {
  items: Item[];
  /** The id of the item that is open. */
  open: string | undefined;
  /** What to call one item, and the list. */
  labels: { one: string; many: string };
  hint: string;
  pager: ComponentChildren;
  /** Shown in place of an empty list, unless an item is open. */
  empty: ComponentChildren;
  Detail: ComponentType<{ id: string }>;
  titleOf(item: Item): string;
  /** The line under an item's title. */
  children(item: Item): ComponentChildren;
}

function WikiList<Item extends { id: string }>(props: WikiListProps<Item>) {
  const { items, open, labels, hint, pager, empty, Detail, titleOf, children } = props;
  if (items.length === 0 && !open && empty) return <>{empty}</>;
  return (
    <Split label={labels.one} open={open} detail={<Detail id={open ?? ''} />} hint={hint}>
      <Rows label={labels.many} pager={pager}>
        {items.map((item) => (
          <Row key={item.id} href={hrefWith({ id: item.id })} isOpen={item.id === open} title={titleOf(item)}>
            {children(item)}
          </Row>
        ))}
      </Rows>
    </Split>
  );
}

const NoPages = () => (
  <NeedsModel title="No pages yet">
    <a href={hrefTo('dreams')}>A dream</a> writes a page for each topic that several memories and past tasks share.
  </NeedsModel>
);

function Pages({ params }: { params: Params }) {
  const { cursor, pager } = useCursor('the wiki');
  return (
    <Loaded load={useLoad('pages.list', { ...scopeOf(params), limit: PAGE_SIZE, cursor })}>
      {({ items, next }) => (
        <WikiList
          items={items}
          open={params.id}
          labels={{ one: 'Page', many: 'Pages' }}
          hint="Choose a page to read it."
          pager={pager(next)}
          empty={!cursor && <NoPages />}
          Detail={PageDetail}
          titleOf={(page) => page.title}
        >
          {(page) => (
            <>
              <span>{scopeName(page)}</span>
              <span>{counted(page.memories.length, 'memory', 'memories')}</span>
            </>
          )}
        </WikiList>
      )}
    </Loaded>
  );
}

const pagerOf = (of: string, { offset, total }: { offset: number; total: number }): ComponentChildren => (
  <Pager of={of} offset={offset} total={total} onPageChange={(to) => replaceParams({ offset: String(to) })} />
);

const sliceIn = (params: Params) => ({ ...scopeOf(params), limit: PAGE_SIZE, offset: offsetIn(params.offset) });

const TaskDetail = ({ id }: { id: string }) => (
  <Loaded load={useLoad('web.tasks', { id })}>
    {({ items: [task] }) =>
      task ? (
        <article>
          <div>
            <h2 dir="auto">{task.title}</h2>
            <p class="meta">
              <TaskMeta task={task} />
              <a href={hrefTo('sessions', { id: task.session, message: task.message ?? '' })}>Open the session</a>
            </p>
          </div>
          <TaskParts task={task} />
        </article>
      ) : (
        <Empty icon="wiki" title="This record is gone">
          <p>Its session went on or was erased, or it repeats something that was forgotten.</p>
        </Empty>
      )
    }
  </Loaded>
);

const NoTasks = () => (
  <NeedsModel title="No task records yet">
    Each piece of work in a session gets a few lines on its cause and its outcome.
  </NeedsModel>
);

const Tasks = ({ params }: { params: Params }) => (
  <Loaded load={useLoad('web.tasks', sliceIn(params))}>
    {(slice) => (
      <WikiList
        items={slice.items}
        open={params.id}
        labels={{ one: 'Task record', many: 'Task records' }}
        hint="Choose a task to see how it was solved."
        pager={pagerOf('task records', slice)}
        empty={<NoTasks />}
        Detail={TaskDetail}
        titleOf={(task) => task.title}
      >
        {(task) => <TaskMeta task={task} />}
      </WikiList>
    )}
  </Loaded>
);

const NoLessons = () => (
  <Empty icon="wiki" title="No lessons yet">
    <p>What an agent found out the hard way is kept here as its observation.</p>
  </Empty>
);

const Lessons = ({ params }: { params: Params }) => (
  <Loaded load={useLoad('web.memories', { ...sliceIn(params), author: 'agent' })}>
    {(slice) => (
      <WikiList
        items={slice.items}
        open={params.id}
        labels={{ one: 'Lesson', many: 'Lessons' }}
        hint="Choose a lesson to see where it came from."
        pager={pagerOf('lessons', slice)}
        empty={<NoLessons />}
        Detail={MemoryDetail}
        titleOf={(memory) => memory.text}
      >
        {(memory) => <MemoryMeta memory={memory} />}
      </WikiList>
    )}
  </Loaded>
);

const SECTIONS = [
  { name: '', label: 'Topic pages', List: Pages },
  { name: 'tasks', label: 'Task records', List: Tasks },
  { name: 'lessons', label: 'Lessons', List: Lessons },
] as const;

export function Wiki({ params }: { params: Params }) {
  const { name, List } = SECTIONS.find((section) => section.name === params.section) ?? SECTIONS[0];
  return (
    <>
      <Heading title="Wiki" about="Topic pages that dreams write, and the past work and lessons that they rest on.">
        <Choice<string>
          label="Section"
          options={SECTIONS.map((section) => [section.name, section.label])}
          value={name}
          onChange={(section) => go(hrefTo('wiki', { section }))}
        />
      </Heading>
      <List params={params} />
    </>
  );
}
