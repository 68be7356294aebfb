-- The steps of dreams that a person discarded, so that no later dream takes them unasked. See src/dream/steps.ts.
CREATE TABLE discarded_steps (
  key TEXT PRIMARY KEY,  -- a hash, so that an erasure has nothing to remove here
  at TEXT NOT NULL
) WITHOUT ROWID;

-- On the removal of a note: the note that took its place.
ALTER TABLE edits ADD COLUMN successor TEXT;
UPDATE edits SET successor = unit WHERE op IN ('merge', 'replace') AND unit != memory;
-- A settled conflict is named after the version that went.
UPDATE edits SET successor = (
  SELECT kept.memory FROM edits kept
  WHERE kept.change = edits.change AND kept.unit = edits.unit AND kept.memory != edits.memory AND kept.after IS NOT NULL)
WHERE op IN ('merge', 'replace') AND unit = memory;

-- Set when an edit's texts are erased: how many notes and bytes it had added, so that past days keep their sizes.
ALTER TABLE edits ADD COLUMN addedNotes INTEGER;
ALTER TABLE edits ADD COLUMN addedBytes INTEGER;
UPDATE edits SET addedNotes = CASE WHEN op IN ('create', 'restore') THEN 1 WHEN op IN ('update', 'move') THEN 0 ELSE -1 END
WHERE purged AND memory IS NOT NULL;

-- Times that a person said again what a served note already held. It holds no text.
CREATE TABLE repeats (
  memory TEXT NOT NULL,
  session INTEGER REFERENCES sessions ON DELETE SET NULL,  -- so that an erasure leaves past weeks as they were
  at TEXT NOT NULL,
  wasServed INTEGER,       -- whether that session had been given the note. Null if no hook of it is on record
  wording TEXT NOT NULL,   -- a hash of the note's words and triggers at that time
  UNIQUE (memory, session)
);
CREATE INDEX repeats_by_time ON repeats (at);
CREATE INDEX repeats_by_session ON repeats (session);

-- A project that a person merged into another, with all that it takes to undo that.
CREATE TABLE project_merges (
  pk INTEGER PRIMARY KEY,
  source TEXT NOT NULL,
  target TEXT NOT NULL,
  at TEXT NOT NULL,
  change TEXT,                -- the changeset that moved its files, if it had any
  record TEXT NOT NULL,       -- JSON: see `Moved` in src/maintenance/project-merges.ts
  isUndone INTEGER NOT NULL DEFAULT 0,
  undoneBy TEXT,              -- the changeset that moved the files back
  isFinished INTEGER NOT NULL DEFAULT 0  -- project.json, the summaries and the search index have followed
);
