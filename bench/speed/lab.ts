import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Home, homeOf } from '../../src/config/home.js';
import { renderNote } from '../../src/notes/note-file.js';
import { makeFolder, writeAtomically } from '../../src/util/files.js';
import { ensure } from './figures.js';
import { PROJECT, Writer } from './generate.js';
import { Server } from './server.js';

const SESSION_MESSAGES = 500;

/** The homes and processes of one run. */
export class Lab {
  readonly folder = mkdtempSync(join(tmpdir(), 'dreamd-bench-'));
  private readonly templates = new Map<string, Home>();
  private readonly servers: Server[] = [];
  private homes = 0;

  constructor(
    private readonly scale: number,
    private readonly nodeArguments: string[],
  ) {}

  size = (full: number): number => Math.ceil(full * this.scale);

  emptyHome(): Home {
    const home = homeOf({ DREAMD_HOME: join(this.folder, `home-${++this.homes}`) });
    makeFolder(home.root);
    return home;
  }

  start = (home: Home): Promise<Server> => this.track(Server.daemon(home, this.nodeArguments));

  startBareFastify = (): Promise<Server> => this.track(Server.bareFastify(this.emptyHome()));

  /** A home as a daemon left it, with all of its messages extracted. */
  async homeWith(notes: number, messages = 0): Promise<Home> {
    const key = `${notes} ${messages}`;
    const template = this.templates.get(key) ?? (await this.fill(notes, messages));
    this.templates.set(key, template);
    const home = this.emptyHome();
    cpSync(template.root, home.root, { recursive: true });
    // To a daemon, copied files are changed files. This start is the one that compares them.
    await (await this.track(Server.daemon(home, []))).stop();
    return home;
  }

  async stopServers(): Promise<void> {
    await Promise.all(this.servers.splice(0).map((server) => server.stop()));
  }

  async close(): Promise<void> {
    await this.stopServers();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async track(starting: Promise<Server>): Promise<Server> {
    const server = await starting;
    this.servers.push(server);
    return server;
  }

  private async fill(notes: number, messages: number): Promise<Home> {
    const [home, writer] = [this.emptyHome(), new Writer(1)];
    for (const note of writer.notes(notes)) writeAtomically(join(home.memory, note.path), renderNote(note), false);
    const server = await this.track(Server.daemon(home, []));
    for (let done = 0; done < messages; done += SESSION_MESSAGES) {
      const session = { session: `s${done}`, project: PROJECT, ended: true };
      const body = { ...session, messages: writer.messages(Math.min(SESSION_MESSAGES, messages - done)) };
      await server.send('/v1/transcripts', JSON.stringify(body));
    }
    while ((await server.call('status.get', {})).sessions.waiting > 0) await sleep(100);
    ensure((await server.call('status.get', {})).memories >= notes, `a home with ${notes} notes`);
    await server.stop();
    return home;
  }
}
