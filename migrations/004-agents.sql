-- How far each transcript file on this machine has been read.
CREATE TABLE sources (
  path TEXT PRIMARY KEY,
  stamp TEXT NOT NULL,
  format TEXT,
  session TEXT,
  offset INTEGER NOT NULL,
  anchor TEXT NOT NULL,
  error TEXT
);

-- What hooks have given a live session.
CREATE TABLE served (
  session TEXT PRIMARY KEY,
  memories TEXT NOT NULL,     -- a JSON list of ids
  started INTEGER NOT NULL,   -- it has had its context
  prompted INTEGER NOT NULL,  -- its first prompt has been seen
  at TEXT NOT NULL
);

-- Session ids and transcript paths of runs with DREAMD_DISABLE=1.
CREATE TABLE kept_out (name TEXT PRIMARY KEY);
