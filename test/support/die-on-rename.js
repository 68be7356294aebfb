// Loaded into a daemon with --import. Once the file DIE_SWITCH exists, the process is killed at the rename of a
// note whose number is in that file: between the journal's commit and the last file of a changeset.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const rename = fs.renameSync;
let count = 0;
fs.renameSync = (from, to) => {
  const isArmed = to.includes('/notes/') && fs.existsSync(process.env.DIE_SWITCH);
  if (isArmed && ++count === Number(fs.readFileSync(process.env.DIE_SWITCH, 'utf8')))
    process.kill(process.pid, 'SIGKILL');
  rename(from, to);
};
syncBuiltinESMExports();
