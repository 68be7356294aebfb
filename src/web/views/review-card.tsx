import { useState } from 'preact/hooks';
import { counted, quoted } from '../format.js';
import { Action, Badge, Button, type Tone } from '../parts/basics.js';
import { MemoryMeta, ownLabels, triggersOf } from '../parts/memory-list.js';
import { Quotes } from '../parts/quotes.js';
import { announce, announceServed } from '../state/actions.js';
import { call, type InputOf, type Memory, type OutputOf } from '../state/api.js';
import { hrefTo, route } from '../state/route.js';
import { writeIfUnchanged } from '../state/write-if-unchanged.js';
import { MemoryEditor } from './memory-editor.js';

export type Item = OutputOf<'review.list'>['items'][number];
type Keep = InputOf<'memories.settle'>['keep'];

/** The same keys as in `dreamd review`. */
const KEYS: Record<Keep, string> = { this: 'y', other: 'n', both: 'b' };

interface Wording {
  badge: [string, Tone];
  about: string;
  /** Of the note that is in use, and of the one to decide on. */
  titles: [string, string];
  /** For each choice: its button, and what to say afterwards. */
  choices: Partial<Record<Keep, [string, string]>>;
}

const BOTH: [string, string] = ['Keep both', 'Kept both.'];
const YES_OR_NO: Wording['choices'] = { this: ['Accept', 'Accepted.'], other: ['Reject', 'Rejected.'] };

function conflictWording({ memory: { sharedBy, author }, other }: Item): Wording {
  const title = sharedBy ? `From ${sharedBy}` : 'From another machine';
  if (!other) {
    const about = 'It is another version of a memory that has since been forgotten.';
    return { badge: ['Conflict', 'warn'], about, titles: ['', title], choices: YES_OR_NO };
  }
  if (author === 'team' && other.author === 'team')
    return {
      badge: ['Team edit', 'accent'],
      about: `${sharedBy ?? 'A teammate'} reworded a note that you had accepted. Agents get the old wording until you decide.`,
      titles: ['Old wording, in use now', 'New wording'],
      choices: { this: ['Accept', 'Accepted the new wording.'], other: ['Reject', 'Rejected. The old wording stays.'] },
    };
  return {
    badge: ['Conflict', 'warn'],
    about: 'One memory was changed in two places.',
    titles: ['In use now', title],
    choices: {
      this: ['Take the other', 'Took the other version.'],
      other: ['Keep the one in use', 'Kept the one in use.'],
      both: BOTH,
    },
  };
}

function wordingOf(item: Item): Wording {
  const { kind, memory, other } = item;
  const said = `Quoted from ${counted(memory.timesSaid, 'session')}.`;
  switch (kind) {
    case 'conflict':
      return conflictWording(item);
    case 'team':
      return {
        badge: ['Team note', 'accent'],
        about: 'No agent sees it until you accept it.',
        titles: ['', `From ${memory.sharedBy ?? 'your team'}`],
        choices: YES_OR_NO,
      };
    case 'pair':
      return {
        badge: ['Doubtful pair', 'warn'],
        about: 'These may be at odds. Agents get both, the newer first, until you decide.',
        titles: ['Older', 'Newer'],
        choices: {
          this: ['Keep the newer', 'Kept the newer. It replaced the older.'],
          other: ['Keep the older', 'Kept the older, and forgot the newer.'],
          both: BOTH,
        },
      };
    case 'repeated':
      return {
        badge: ['Repeated', 'warn'],
        about:
          'An agent had this, and you still had to say it again. Reword it, or give it a trigger so that it comes at the right moment.',
        titles: ['', 'In use now'],
        choices: { this: ['Keep as it is', 'Kept as it is.'], other: ['Forget', 'Forgotten.'] },
      };
    case 'unconfirmed':
      return {
        badge: ['Learned earlier', 'plain'],
        about: `An earlier version learned this, and today's would not. Agents get it until you decide. ${said}`,
        titles: ['', 'In use now'],
        choices: { this: ['Keep', 'Kept.'], other: ['Forget', 'Forgotten.'] },
      };
    case 'suggestion':
      return {
        badge: ['Suggestion', 'accent'],
        about: `${said} ${other ? 'Accepted, it replaces the one in use.' : 'No agent sees it until you accept it.'}`,
        titles: ['In use now', 'Suggested'],
        choices: other
          ? { ...YES_OR_NO, this: ['Accept', `Accepted, in place of ${quoted(other.body)}.`], both: BOTH }
          : YES_OR_NO,
      };
  }
}

/** As plain text, so that a reviewer sees every character that an agent would. */
const Version = ({ title, memory }: { title: string; memory: Memory }) => (
  <div class="version">
    <h2>{title}</h2>
    <div class="said" dir="auto">
      {memory.body}
    </div>
    {[...ownLabels(memory), ...triggersOf(memory).map((trigger) => trigger.join(': '))].map((label) => (
      <p key={label} class="muted">
        {label}
      </p>
    ))}
    <p class="meta">
      <MemoryMeta memory={{ ...memory, state: 'active' }} />
      <a href={hrefTo('memories', { id: memory.id })}>Open</a>
    </p>
    {memory.evidence.length > 0 && <Quotes memory={memory} size={2} />}
  </div>
);

async function settle({ memory, other }: Item, keep: Keep, done: string): Promise<void> {
  const { kept, change } = await writeIfUnchanged(other ? [memory, other] : [memory], (ifRevision, ifOtherRevision) =>
    call('memories.settle', { id: memory.id, keep, ifRevision, ifOtherRevision }),
  );
  const id = keep === 'other' ? undefined : kept.at(-1);
  const pinned = (id === other?.id ? other : memory)?.pinned ?? false;
  await (id
    ? announceServed(done, change, { id, pinned, seenFrom: route.value.params.project })
    : announce(done, change));
}

/** `onEdited` runs when its editor closes. */
export function ReviewCard({ item, onEdited }: { item: Item; onEdited(): Promise<void> }) {
  const [editing, setEditing] = useState<'text' | 'scope' | 'paths'>();
  const { memory, other } = item;
  const { badge, about, titles, choices } = wordingOf(item);
  const close = async () => {
    await onEdited();
    setEditing(undefined);
  };
  if (editing) return <MemoryEditor memory={memory} focus={editing} onClose={close} />;
  return (
    <>
      <p class="meta">
        <Badge tone={badge[1]}>{badge[0]}</Badge> {about}
      </p>
      <div class={other ? 'versions' : ''}>
        {other && <Version title={titles[0]} memory={other} />}
        <Version title={titles[1]} memory={memory} />
      </div>
      <div class="actions">
        {(Object.entries(choices) as [Keep, [string, string]][]).map(([keep, [label, done]]) => (
          <Action
            key={keep}
            kind={keep === 'this' && !other ? 'primary' : undefined}
            shortcut={KEYS[keep]}
            run={() => settle(item, keep, done)}
          >
            {label}
          </Action>
        ))}
        <span class="push" />
        <Button kind="quiet" shortcut="e" onClick={() => setEditing('text')}>
          Reword
        </Button>
        {item.kind === 'repeated' && (
          <Button kind="quiet" shortcut="t" onClick={() => setEditing('paths')}>
            Triggers
          </Button>
        )}
        {/* Of two versions of one memory, the one that stays keeps its place. */}
        {!(item.kind === 'conflict' && other) && (
          <Button kind="quiet" shortcut="m" onClick={() => setEditing('scope')}>
            Move
          </Button>
        )}
      </div>
    </>
  );
}
