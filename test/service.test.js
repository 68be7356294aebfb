import { expect, test } from 'vitest';
import { BIN, cli, envFor, newHome, run, tempFolder, write } from './support/daemon.js';

const ON_A_MAC = "data:text/javascript,Object.defineProperty(process, 'platform', { value: 'darwin' })";
const READ_PLIST = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';

test('on macOS, service install writes a launchd agent, whatever the path of the home', async ({ skip }) => {
  skip(
    (await run('python3', ['--version'], {})).code !== 0,
    'python3, whose plistlib reads the agent, is not installed',
  );
  const user = tempFolder();
  const home = `${user}/R&D <"@LOG@"> $&`;
  const { stdout } = await run(process.execPath, ['--import', ON_A_MAC, BIN, 'service', 'install'], {
    env: envFor(home),
  });
  expect(stdout).toContain('launchctl bootstrap');
  const agent = await run('python3', ['-c', READ_PLIST, `${user}/Library/LaunchAgents/dreamd.plist`], {});
  expect(JSON.parse(agent.stdout)).toMatchObject({
    Label: 'dreamd',
    ProgramArguments: [expect.stringMatching(/^\/.*node$/), BIN, 'serve'],
    EnvironmentVariables: { DREAMD_HOME: home },
    StandardErrorPath: `${home}/dreamd.log`,
    KeepAlive: { SuccessfulExit: false },
  });
});

test.runIf(process.platform === 'linux')(
  'the systemd unit writes outside the home only if a setting needs that',
  async () => {
    const home = newHome();
    const unit = async () => (await cli(home, ['service', 'install', '--dry-run'])).stdout;
    expect(await unit()).toContain(`ProtectHome=read-only\nReadWritePaths="${home}"\n`);
    write(`${home}/config.yaml`, 'model: { provider: command, command: [my-model] }');
    expect(await unit()).toContain(`ProtectHome=no\nReadWritePaths="${home}" %h /tmp\n`);
  },
);
