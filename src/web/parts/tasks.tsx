import { scopeName } from '../format.js';
import type { OutputOf } from '../state/api.js';
import { Time } from './basics.js';

export type Task = OutputOf<'web.tasks'>['items'][number];

export const TaskMeta = ({ task }: { task: Task }) => (
  <>
    <span>{scopeName(task)}</span>
    {task.at && <Time at={task.at} />}
  </>
);

/** As plain text, since it is full of paths and commands. */
export const TaskParts = ({ task }: { task: Task }) => (
  <dl class="task">
    {task.parts.map(({ label, text }) => (
      <div key={label}>
        <dt>{label}</dt>
        <dd dir="auto">{text}</dd>
      </div>
    ))}
  </dl>
);
