-- The last known state of each file under memory/. A difference on disk is a hand edit.
CREATE TABLE files (
  pk INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,
  content TEXT NOT NULL,
  stamp TEXT,   -- size and times when last compared, to skip unchanged files
  note TEXT     -- the parsed note, so that a start need not parse YAML again
);

CREATE TABLE changes (
  pk INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  at TEXT NOT NULL,
  cause TEXT NOT NULL,
  source TEXT,  -- the session, dream or change behind it
  written INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX changes_unwritten ON changes (pk) WHERE written = 0;

CREATE TABLE edits (
  pk INTEGER PRIMARY KEY,
  change INTEGER NOT NULL REFERENCES changes,
  unit TEXT NOT NULL,  -- edits of one unit are applied and reverted together
  op TEXT NOT NULL,
  memory TEXT,
  project TEXT,
  path TEXT NOT NULL,
  before TEXT,
  after TEXT,
  reverted INTEGER NOT NULL DEFAULT 0,
  purged INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX edits_by_change ON edits (change);
CREATE INDEX edits_by_memory ON edits (memory);
CREATE INDEX edits_reverted ON edits (unit) WHERE reverted = 1;

-- Notes that were forgotten, replaced or undone, to recognise older paraphrases of them. A purge deletes the row.
CREATE TABLE retired (
  memory TEXT PRIMARY KEY,
  project TEXT,
  body TEXT NOT NULL,
  until TEXT NOT NULL,
  -- Set on a statement that never became a note, since what replaced it was known first.
  session INTEGER REFERENCES sessions ON DELETE CASCADE
);

-- "Forget ..." as typed in a session, which must also hold for older sessions that are imported later.
CREATE TABLE forget_requests (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  project TEXT,
  about TEXT NOT NULL,
  at TEXT NOT NULL
);
