import { closeSync, cpSync, existsSync, fsyncSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Home, homeOf } from '../../src/config/home.js';
import { makeFolder } from '../../src/util/files.js';
import { checkoutOf, fillOneProject, fillYear, YEAR } from './homes.js';
import { Server } from './server.js';

/** A fresh copy of a filled home. */
export interface FilledHome extends Home {
  /** The folder of its busiest project. */
  checkout: string;
}

/** So that a measured write does not wait for the disk to take a copy that was made before it. */
function flush(path: string): void {
  const descriptor = openSync(path, 'r+');
  fsyncSync(descriptor);
  closeSync(descriptor);
}

function makeHome(root: string): Home {
  const home = homeOf({ DREAMD_HOME: root });
  makeFolder(home.root);
  return home;
}

/** The homes and processes of one run. */
export class Lab {
  readonly folder = mkdtempSync(join(tmpdir(), 'dreamd-bench-'));
  private readonly servers: Server[] = [];
  private readonly homes: Home[] = [];

  /** Filled homes are built once, in `templates`. A folder that is given there outlasts the run. */
  constructor(
    private readonly scale: number,
    private readonly nodeArguments: string[],
    private readonly templates?: string,
  ) {}

  size = (full: number): number => Math.ceil(full * this.scale);

  emptyHome(): Home {
    const home = makeHome(join(this.folder, `home-${this.homes.length}`));
    this.homes.push(home);
    return home;
  }

  start = (home: Home): Promise<Server> => this.track(Server.daemon(home, this.nodeArguments));

  startBareFastify = (): Promise<Server> => this.track(Server.bareFastify(this.emptyHome()));

  /** A home with this many notes in one project, and no sessions. */
  homeWith(notes: number): Promise<FilledHome> {
    return this.copyOf(`notes-${notes}`, (home) => fillOneProject(home, notes, this.startUnmeasured));
  }

  /** A year's home, or one with that share of its sessions, notes and projects. */
  yearHome(share = 1): Promise<FilledHome> {
    const size = {
      sessions: this.size(YEAR.sessions * share),
      notes: this.size(YEAR.notes * share),
      projects: this.size(YEAR.projects * share),
    };
    return this.copyOf(`year-${size.sessions}`, (home) => fillYear(home, size, this.startUnmeasured));
  }

  /** Stops every server and removes every home but the templates. */
  async clear(): Promise<void> {
    await Promise.all(this.servers.splice(0).map((server) => server.stop()));
    for (const home of this.homes.splice(0)) rmSync(home.root, { recursive: true, force: true });
  }

  async close(): Promise<void> {
    await this.clear();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private startUnmeasured = (home: Home): Promise<Server> => this.track(Server.daemon(home, []));

  private async track(starting: Promise<Server>): Promise<Server> {
    const server = await starting;
    this.servers.push(server);
    return server;
  }

  private async copyOf(name: string, fill: (home: Home) => Promise<void>): Promise<FilledHome> {
    const folder = join(this.templates ?? this.folder, `dreamd-${name}`);
    const completeFile = join(folder, 'complete');
    const isComplete = existsSync(completeFile);
    if (!isComplete) rmSync(folder, { recursive: true, force: true });
    const template = makeHome(join(folder, 'home'));
    if (!isComplete) {
      await fill(template);
      writeFileSync(completeFile, '');
    }

    const home = this.emptyHome();
    cpSync(template.root, home.root, { recursive: true });
    flush(home.database);
    // To a daemon, copied files are changed files. This start is the one that compares them.
    await (await this.startUnmeasured(home)).stop();
    return { ...home, checkout: checkoutOf(template, 0) };
  }
}
