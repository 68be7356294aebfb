import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { reachDaemon } from '../client/client.js';
import { homeOf } from '../config/home.js';
import { startDetached } from './daemon-process.js';
import { connect, type JsonOption, print, withJson } from './terminal.js';

/** An opener that is still running after this long is the browser itself. */
const OPENER_WAIT_MS = 1500;

function opener(): string[] {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (BROWSER) return [BROWSER];
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  // With no display, xdg-open would use up the one-time link in a text browser.
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : [];
}

async function openInBrowser(url: string): Promise<boolean> {
  const [program, ...args] = opener();
  if (!program) return false;
  // On Windows, execa also starts a .cmd file, which Node refuses to.
  const { execa } = await import('execa');
  const child = execa(program, [...args, url], { detached: true, stdio: 'ignore', reject: false });
  const exited = child.then(({ failed }) => !failed);
  const opened = await Promise.race([exited, sleep(OPENER_WAIT_MS, true, { ref: false })]);
  child.unref();
  return opened;
}

export function addWebCommands(program: Command): void {
  withJson(program.command('ui').description('open the web page, signed in through a one-time link'))
    .option('--no-open', 'only print the link')
    .action(async (options: JsonOption & { open: boolean }) => {
      const home = homeOf(process.env);
      if (!(await reachDaemon(home))) await startDetached(home, process.env);
      const client = await connect();
      const { path, expiresAt } = await client.call('web.link', {});
      const url = client.url + path;
      const opened = options.open && !options.json && (await openInBrowser(url));
      print(options, { url, expiresAt }, () => [
        opened ? 'Opened dreamd in your browser. If nothing appeared, use this link:' : 'Open this link in a browser:',
        url,
        'It works once, within five minutes.',
      ]);
    });
}
