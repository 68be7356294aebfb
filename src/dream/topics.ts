import { append, groupBy, memoize, unique } from '../base/collections.js';
import { claimOfNote } from '../engines/rules/claim-index.js';
import type { Note } from '../memory/note.js';
import { fold } from '../text/fold.js';
import { contentWords, stem } from '../text/words.js';

export interface Topic {
  /** The page's file name. */
  name: string;
  title: string;
}

const SUBJECTS: [Topic, RegExp][] = (
  [
    [
      'testing',
      'Testing',
      /\b(?:test\w*|mock\w*|fixtures?|coverage|e2e|jest|vitest|pytest|playwright|cypress)\b|测试|单测/,
    ],
    [
      'releases',
      'Releases and deployment',
      /\b(?:deploy\w*|releas\w+|staging|prod(?:uction)?|rollback|freeze|ci|docker\w*|kubernetes)\b|部署|发布|上线|发版/,
    ],
    [
      'git',
      'Git and review',
      /\b(?:git|commit\w*|branch\w*|merg\w+|rebas\w+|push\w*|prs?|pull requests?|review\w*|changelog)\b|提交|分支|合并|评审/,
    ],
    [
      'data',
      'Data',
      /\b(?:database|db|sql|migrations?|schemas?|postgres\w*|mysql|sqlite|redis|quer(?:y|ies)|orm)\b|数据库|资料库|迁移/,
    ],
    [
      'dependencies',
      'Dependencies and tools',
      /\b(?:dependenc\w+|deps|packages?|lockfile|p?npm|yarn|bun|pip|poetry|uv|librar\w+)\b|依赖|套件/,
    ],
    [
      'security',
      'Security',
      /\b(?:secrets?|credentials?|auth\w*|permissions?|passwords?|tokens?|pii)\b|密钥|权限|安全/,
    ],
    [
      'style',
      'Code style',
      /\b(?:indent\w*|tabs|spaces|naming|\w+[-_]?case|comments?|lint\w*|format\w*|imports?|exports?|semicolons?|types?)\b|缩进|注释|命名/,
    ],
    [
      'communication',
      'Working together',
      /\b(?:answers?|repl(?:y|ies)|respon\w+|explain\w*|explanations?|summar\w+|ask me|emojis?)\b|回答|回复|解释/,
    ],
  ] as const
).map(([name, title, pattern]) => [{ name, title }, pattern]);

const BY_TYPE: Record<Note['type'], Topic> = {
  user: { name: 'about-the-user', title: 'About the user' },
  feedback: { name: 'other-rules', title: 'Other rules' },
  project: { name: 'decisions', title: 'Decisions and facts' },
  reference: { name: 'references', title: 'Where things live' },
};

export const MIN_NOTES_PER_PAGE = 2;
const MIN_NOTES_PER_WORD = 3;
const MAX_WORD_TOPICS = 12;

/** All that sorting needs to know of a note. It is found in one step, which a caller can take ahead, note by note. */
const traitsOf = memoize((note: Note) => {
  const text = fold(note.body);
  return {
    subjects: SUBJECTS.filter(([, pattern]) => pattern.test(text)).map(([topic]) => topic),
    uses: unique(contentWords(note.body))
      .filter((word) => /^\p{L}{4,30}$/u.test(word))
      .map((word) => ({ note, word, term: stem(word) }))
      .filter(({ term }) => claimOfNote(note).core.has(term)),
  };
});

export const subjectsOf = (note: Note): Topic[] => traitsOf(note).subjects;

/** The words of the project's own that many notes share, such as "billing". */
function wordTopics(notes: Note[]): Map<Note, Topic> {
  const byTerm = new Map<string, { note: Note; word: string }[]>();
  for (const note of notes) for (const use of traitsOf(note).uses) append(byTerm, use.term, use);
  const ranked = [...byTerm].sort(([a, x], [b, y]) => y.length - x.length || (a < b ? -1 : 1));
  const topics = new Map<Note, Topic>();
  let count = 0;
  for (const [, users] of ranked) {
    const free = users.filter(({ note }) => !topics.has(note));
    const word = free[0]?.word;
    if (!word || free.length < MIN_NOTES_PER_WORD) continue;
    const topic = { name: `on-${word}`, title: word.replace(/^./, (letter) => letter.toUpperCase()) };
    for (const { note } of free) topics.set(note, topic);
    if (++count === MAX_WORD_TOPICS) break;
  }
  return topics;
}

/** Gives each note one topic: a common subject, else a word that it shares with others, else its type. */
export function sortIntoTopics(notes: Note[]): Map<Topic, Note[]> {
  const bySubject = groupBy(notes, (note) => subjectsOf(note)[0]);
  const subjectOf = (note: Note): Topic | undefined =>
    (bySubject.get(subjectsOf(note)[0])?.length ?? 0) >= MIN_NOTES_PER_PAGE ? subjectsOf(note)[0] : undefined;
  const byWord = wordTopics(notes.filter((note) => !subjectOf(note)));
  return groupBy(notes, (note) => subjectOf(note) ?? byWord.get(note) ?? BY_TYPE[note.type]);
}
