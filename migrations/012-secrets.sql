-- Set on a message that redaction changed: a hash of the lengths of its words as they were posted. By it the message is
-- known again when it is redacted in another way (src/ingest/identity.ts).
ALTER TABLE messages ADD COLUMN outline TEXT;

-- Secrets that a text has named, to blank them where they stand alone later. It holds hashes under a key that is in
-- neither the database nor a backup (src/ingest/known-secrets.ts).
CREATE TABLE known_secrets (
  pk INTEGER PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  opening INTEGER NOT NULL,  -- a short hash of its first characters, to find where it may start
  length INTEGER NOT NULL
);

-- Erasures that have removed a note or its quotes, and have yet to clear the journal. The next start finishes them.
CREATE TABLE unfinished_erasures (
  kind TEXT NOT NULL,  -- 'note' or 'session'
  id TEXT NOT NULL,
  PRIMARY KEY (kind, id)
) WITHOUT ROWID;
