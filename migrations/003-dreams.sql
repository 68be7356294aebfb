CREATE TABLE dreams (
  pk INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL,
  outcome TEXT,
  record TEXT NOT NULL,
  proposal TEXT  -- the edits, while they wait for review
);
CREATE INDEX dreams_by_status ON dreams (status);

-- `scope` is a project id, or '' for the user's scope.
CREATE TABLE scope_activity (
  scope TEXT PRIMARY KEY,
  dreamedAt TEXT,
  reads INTEGER NOT NULL DEFAULT 0
);

-- For each query that found a note, the terms that they share. The guard replays them after a merge.
CREATE TABLE recalls (
  memory TEXT NOT NULL,
  terms TEXT NOT NULL,
  UNIQUE (memory, terms)
);

-- Single values: the owner of the dream lock, and when the schedule is next due.
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
