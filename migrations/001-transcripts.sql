CREATE TABLE sessions (
  pk INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project TEXT,
  subagent TEXT,
  agent TEXT,
  format TEXT NOT NULL,
  scripted INTEGER NOT NULL DEFAULT 0,
  learn INTEGER NOT NULL DEFAULT 1,      -- 0: stored for search only
  watermark INTEGER NOT NULL DEFAULT 0,  -- pk of the last message that extraction has read
  total INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL,
  receivedAt TEXT NOT NULL,              -- when the last new message arrived
  lastSaidAt TEXT
);
CREATE INDEX sessions_by_project ON sessions (project, lastSaidAt);

-- AUTOINCREMENT: a pk that was used again after an erasure could fall below a watermark.
CREATE TABLE messages (
  pk INTEGER PRIMARY KEY AUTOINCREMENT,
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  id TEXT NOT NULL,
  role TEXT NOT NULL,
  origin TEXT NOT NULL,
  speaker TEXT,
  timestamp TEXT NOT NULL,
  copied INTEGER NOT NULL DEFAULT 0,     -- history that a resumed or forked session inherited
  digest TEXT NOT NULL,                  -- of the redacted text
  text TEXT NOT NULL,
  UNIQUE (session, id)
);
CREATE INDEX messages_in_order ON messages (session, pk);
CREATE INDEX messages_typed ON messages (digest) WHERE origin = 'human';

-- One row for each session that has unread messages.
CREATE TABLE jobs (
  session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  unreadSince INTEGER NOT NULL,
  lastMessageAt INTEGER NOT NULL,
  urgentAt INTEGER,
  notBefore INTEGER NOT NULL DEFAULT 0,
  leased INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  error TEXT
);

CREATE TABLE receipts (
  pk INTEGER PRIMARY KEY AUTOINCREMENT,
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  receipt TEXT NOT NULL
);
CREATE INDEX receipts_by_session ON receipts (session);

-- The rest is the search index, which can be rebuilt from the messages. src/storage/search-index/keys.ts explains rowid and turn.
-- Each entry is a term, a bar and the mark of its project. It holds no text, only an index.
CREATE VIRTUAL TABLE search USING fts5 (entries, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '|_.+#'");
CREATE VIRTUAL TABLE search_counts USING fts5vocab (search, row);
CREATE VIRTUAL TABLE search_places USING fts5vocab (search, instance);

-- What ranking needs to know of each indexed message, without reading its text.
CREATE TABLE turns (
  turn INTEGER PRIMARY KEY,
  message INTEGER NOT NULL,
  scope TEXT NOT NULL,
  saidAt INTEGER NOT NULL,
  speaker TEXT NOT NULL,
  byPerson INTEGER NOT NULL,
  length INTEGER NOT NULL,
  traits INTEGER NOT NULL
);
CREATE INDEX turns_by_time ON turns (scope, saidAt);

-- Totals of `turns`. Messages that name no speaker count under ''.
CREATE TABLE speakers (
  scope TEXT NOT NULL,
  speaker TEXT NOT NULL,
  turns INTEGER NOT NULL,
  length INTEGER NOT NULL,
  PRIMARY KEY (scope, speaker)
) WITHOUT ROWID;
