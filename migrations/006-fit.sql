-- What `sessions.fit` remembers between two calls, as JSON (src/compaction/state.ts). It holds hashes and counts, and no text.
CREATE TABLE fit_states (
  session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  state TEXT NOT NULL
);

-- Each text that has stood in for old turns. Earlier ones stay, since a caller may carry on from any result.
CREATE TABLE fit_compactions (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  id TEXT NOT NULL,                      -- a hash of the text
  compaction TEXT NOT NULL,
  PRIMARY KEY (session, id)
);

-- The session note as a model last wrote it.
CREATE TABLE fit_notes (
  session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  upTo INTEGER NOT NULL,                 -- pk of the last message that it has read
  line INTEGER NOT NULL,                 -- that message's line in the fit state
  text TEXT NOT NULL
);
