-- Each note, page and tombstone as personal sync last saw it here. It holds hashes, never text.
CREATE TABLE sync_items (
  key TEXT PRIMARY KEY,
  item TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE sync_teams (
  project TEXT PRIMARY KEY,
  remote TEXT NOT NULL,
  branch TEXT NOT NULL
);

-- The version of each file on a team's branch that this machine has dealt with.
CREATE TABLE sync_seen (
  project TEXT NOT NULL REFERENCES sync_teams ON DELETE CASCADE ON UPDATE CASCADE,
  name TEXT NOT NULL,
  own INTEGER NOT NULL,
  hash TEXT,  -- null once it is withdrawn
  at TEXT NOT NULL,
  PRIMARY KEY (project, name)
) WITHOUT ROWID;

CREATE INDEX edits_by_path ON edits (path);
