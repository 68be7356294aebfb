-- Vectors for search by meaning, one for each passage. They can be made again from the texts, and a vector gives away
-- much of its text, so it must never outlive it. `start` and `end` count UTF-16 units. See src/search/vector/.

-- AUTOINCREMENT: the model's process reads the rows after the last one that it has seen.
CREATE TABLE message_vectors (
  pk INTEGER PRIMARY KEY AUTOINCREMENT,
  message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
  start INTEGER NOT NULL,
  end INTEGER NOT NULL,
  vector BLOB NOT NULL
);
CREATE INDEX message_vectors_by_message ON message_vectors (message);

-- The messages that wait for their vectors.
CREATE TABLE vector_jobs (
  message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE
);

-- Retention empties a message, and a secret that is named later is blanked in it. This holds with embeddings off too.
CREATE TRIGGER vectors_follow_text AFTER UPDATE OF text ON messages WHEN new.text != old.text BEGIN
  DELETE FROM message_vectors WHERE message = new.pk;
  DELETE FROM vector_jobs WHERE message = new.pk;
  INSERT INTO vector_jobs SELECT new.pk WHERE new.text != '' AND new.origin IN ('human', 'assistant');
END;

-- Of notes, pages and task records, which live in files and so are known by the hash of their text.
CREATE TABLE memory_vectors (
  digest TEXT NOT NULL,
  start INTEGER NOT NULL,
  end INTEGER NOT NULL,
  vector BLOB NOT NULL,
  PRIMARY KEY (digest, start)
);
