import { useState } from 'preact/hooks';
import { Section } from '../parts/basics.js';
import { MemoryRow } from '../parts/memory-list.js';
import { Pager } from '../parts/pager.js';
import { TaskParts } from '../parts/tasks.js';
import type { InputOf } from '../state/api.js';
import { useLoad } from '../state/load.js';

const AT_A_TIME = 5;

function Tasks({ session }: { session: string }) {
  const [offset, setOffset] = useState(0);
  const { data } = useLoad('web.tasks', { session, offset, limit: AT_A_TIME });
  return !data?.total ? null : (
    <Section title="Work done">
      <ol class="stack" aria-label="Task records">
        {data.items.map((task) => (
          <li key={task.id} class="stack">
            <h4 dir="auto">{task.title}</h4>
            <TaskParts task={task} />
          </li>
        ))}
      </ol>
      <Pager of="task records" offset={data.offset} total={data.total} size={AT_A_TIME} onPageChange={setOffset} />
    </Section>
  );
}

function Memories({ title, ...filter }: { title: string } & Pick<InputOf<'web.memories'>, 'session' | 'author'>) {
  const [offset, setOffset] = useState(0);
  const { data } = useLoad('web.memories', { ...filter, offset, limit: AT_A_TIME });
  return !data?.total ? null : (
    <Section title={title}>
      <ul class="rows boxed" aria-label={title}>
        {data.items.map((memory) => (
          <MemoryRow key={memory.id} memory={memory} />
        ))}
      </ul>
      <Pager of={title} offset={data.offset} total={data.total} size={AT_A_TIME} onPageChange={setOffset} />
    </Section>
  );
}

/** The task records and memories that came from a session. */
export const SessionLearned = ({ session }: { session: string }) => (
  <>
    <Tasks session={session} />
    <Memories title="Learned from you" session={session} author="person" />
    <Memories title="The agent's lessons" session={session} author="agent" />
  </>
);
