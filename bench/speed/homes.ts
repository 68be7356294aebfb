// The homes that figures are taken in. Each is filled by a real daemon.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../../src/config/home.js';
import type { Note } from '../../src/notes/note.js';
import { renderNote } from '../../src/notes/note-file.js';
import { writeAtomically } from '../../src/util/files.js';
import { DAY, MINUTE } from '../../src/util/time.js';
import { ensure } from './figures.js';
import { EPOCH, PROJECT, REPEAT_EVERY, Writer } from './generate.js';
import type { Server } from './server.js';

export interface HomeSize {
  sessions: number;
  notes: number;
  projects: number;
}

export const YEAR: HomeSize = { sessions: 4000, notes: 8000, projects: 300 };
/** This many bring a year's home to about 350 MB. */
const TURNS_IN_A_SESSION = 6;
const POSTS_AT_ONCE = 2;
const POLL_MS = 500;

type StartDaemon = (home: Home) => Promise<Server>;

/** The folder of a home's nth project. It lies beside the home, and project 0 is the busiest. */
export const checkoutOf = (home: Home, nth: number): string => join(dirname(home.root), `project-${nth}`);

export function initRepository(folder: string, ...options: string[]): string {
  mkdirSync(folder, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };
  execFileSync('git', ['init', '--quiet', '--template=', ...options], { cwd: folder, env });
  return folder;
}

/** The notes of a home with one project. A smaller home has the first notes of a larger one. */
export const notesOfOneProject = (total: number): Note[] => new Writer(1).notes(total);

/** Writes the files and has a daemon take them in, which is much quicker than a request for each. */
async function addNotes(home: Home, notes: Note[], start: StartDaemon): Promise<void> {
  for (const note of notes) writeAtomically(join(home.memory, note.path), renderNote(note), false);
  const server = await start(home);
  ensure((await server.call('status.get', {})).memories >= notes.length, `a home with ${notes.length} notes`);
  await server.stop();
}

export async function fillOneProject(home: Home, notes: number, start: StartDaemon): Promise<void> {
  const project = { remote: null, folders: [initRepository(checkoutOf(home, 0))] };
  writeAtomically(join(home.memory, 'projects', PROJECT, 'project.json'), JSON.stringify(project), false);
  await addNotes(home, notesOfOneProject(notes), start);
}

/** Posts sessions that end today, each of which states one rule. Returns the project of each. */
async function postSessions(server: Server, { sessions, projects }: HomeSize): Promise<string[]> {
  const writer = new Writer(3);
  const checkouts = Array.from({ length: projects }, (_, nth) => initRepository(checkoutOf(server.home, nth)));
  const minutesApart = Math.floor((365 * DAY) / MINUTE / sessions);
  const firstMinute = Math.floor((Date.now() - EPOCH) / MINUTE) - sessions * minutesApart;
  const projectOfSession: string[] = [];
  let next = 0;

  async function post(nth: number): Promise<void> {
    // Every project has a session. The rest go by Zipf's law, so the busiest of 300 has about an eighth.
    const cwd = checkouts[nth < projects ? nth : writer.rank(projects)] ?? '';
    const turns = Array.from({ length: TURNS_IN_A_SESSION }, (_, turn) =>
      writer.turn(`past-${nth}`, firstMinute + nth * minutesApart + turn, turn === 1 ? writer.rule() : undefined),
    );
    const answer = await server.send(`/v1/transcripts?${new URLSearchParams({ cwd, ended: 'true' })}`, turns.join(''));
    projectOfSession[nth] = JSON.parse(answer).project;
  }
  async function postUntilDone(): Promise<void> {
    while (next < sessions) await post(next++);
  }
  await Promise.all(Array.from({ length: POSTS_AT_ONCE }, postUntilDone));
  return projectOfSession;
}

/** All of its sessions are extracted, which gives about half of its notes. It has never had a dream. */
export async function fillYear(home: Home, size: HomeSize, start: StartDaemon): Promise<void> {
  const server = await start(home);
  const projects = await postSessions(server, size);
  while ((await server.call('status.get', {})).sessions.waiting > 0) await sleep(POLL_MS);
  const { sessions, memories: learned } = await server.call('status.get', {});
  await server.stop();
  ensure(sessions.total === size.sessions && sessions.failed === 0, `${size.sessions} extracted sessions`);
  ensure(new Set(projects).size === size.projects, `${size.projects} projects`);
  ensure(learned > size.sessions / 2, 'most sessions to give a note');

  const missing = Math.max(REPEAT_EVERY, size.notes - learned);
  const notes = new Writer(4).notes(missing, (nth) => projects[nth % projects.length] ?? PROJECT);
  await addNotes(home, notes, start);
}
