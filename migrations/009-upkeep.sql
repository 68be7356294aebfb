-- Sessions that retention has been through. It empties the text of a message and keeps its row, whose id and digest
-- are what makes a transcript that is read again add nothing.
CREATE TABLE expired_sessions (
  session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  mark TEXT NOT NULL  -- a hash of its size and of the messages that notes cited, to see when to go through it again
);
