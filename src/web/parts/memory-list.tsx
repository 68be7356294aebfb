import type { ComponentChildren } from 'preact';
import { capitalised, scopeName } from '../format.js';
import type { Memory, OutputOf } from '../state/api.js';
import { useLoad } from '../state/load.js';
import { hrefTo } from '../state/route.js';
import { Badge, Loaded, type Parent, Time } from './basics.js';
import { Icon } from './icons.js';
import { Row } from './layout.js';
import { Paged } from './pager.js';

export type Preview = OutputOf<'web.memories'>['items'][number];

export const TYPES: Record<Preview['type'], string> = {
  feedback: 'A correction or a standing rule',
  project: 'A decision, a reason or a deadline',
  user: 'Who you are, and what you prefer',
  reference: 'Where something lives',
};

/** Its name and description, unless they merely repeat the start of its body. */
export const ownLabels = ({ name, description, body }: Memory): string[] =>
  [...new Set([name, description])].filter((label) => !body.replace(/\s+/g, ' ').includes(label.replace(/…$/, '')));

export const TRIGGERS = { when: 'Situation', paths: 'Files', commands: 'Commands', errors: 'Errors' } as const;

/** Those of its triggers that are set, each with its label. */
export const triggersOf = (memory: Memory): [string, string][] =>
  (Object.keys(TRIGGERS) as (keyof typeof TRIGGERS)[]).flatMap((name): [string, string][] => {
    const text = [memory[name] ?? []].flat().join(' · ');
    return text ? [[TRIGGERS[name], text]] : [];
  });

export const MemoryMeta = ({ memory }: { memory: Preview | Memory }) => (
  <>
    <span class={`type ${memory.type}`}>{capitalised(memory.type)}</span>
    <span>{scopeName(memory)}</span>
    <Time at={memory.saidAt} />
    {memory.author === 'agent' && <Badge>Lesson</Badge>}
    {memory.state === 'pending' && <Badge tone="warn">Waits for review</Badge>}
    {memory.pinned && (
      <Badge tone="accent">
        <Icon name="pin" />
        Pinned
      </Badge>
    )}
    {memory.shared && <Badge tone="good">Shared</Badge>}
    {memory.stale && <Badge tone="warn">Stale</Badge>}
  </>
);

export const MemoryRow = ({ memory, children }: Parent & { memory: Preview }) => (
  <Row href={hrefTo('memories', { id: memory.id })} title={memory.text}>
    <MemoryMeta memory={memory} />
    {children}
  </Row>
);

interface ListProps {
  ids: string[];
  badge?(id: string): ComponentChildren;
}

function PageOfMemories({ ids, badge }: ListProps) {
  const load = useLoad('web.memories', { ids });
  return (
    <Loaded load={load}>
      {({ items }) => (
        <ul class="rows boxed">
          {items.map((memory) => (
            <MemoryRow key={memory.id} memory={memory}>
              {badge?.(memory.id)}
            </MemoryRow>
          ))}
          {!load.isStale && items.length < ids.length && (
            <li class="row muted">{ids.length - items.length} since forgotten, merged or replaced.</li>
          )}
        </ul>
      )}
    </Loaded>
  );
}

/** Links to the memories with these ids. */
export const MemoryList = ({ of, ids, badge }: ListProps & { of: string }) => (
  <Paged of={of} items={ids} size={10}>
    {(shown) => <PageOfMemories ids={shown} badge={badge} />}
  </Paged>
);
