-- Lets a dream read the newest typed messages a page at a time, without sorting them all.
CREATE INDEX messages_typed_by_time ON messages (timestamp DESC, digest) WHERE origin = 'human';

-- A summary looks for a session's last edits and to-do lists, and would otherwise read all of it each time.
-- SQLite uses these only while their conditions are those of src/storage/messages/summary.ts, word for word.
CREATE INDEX messages_editing ON messages (session, pk) WHERE role = 'assistant' AND origin = 'tool'
  AND (text LIKE '[call %edit%' OR text LIKE '[call write%' OR text LIKE '[call apply_patch%');
CREATE INDEX messages_planning ON messages (session, pk) WHERE role = 'assistant' AND origin = 'tool'
  AND (instr(text, char(10) || 'todos: [') OR instr(text, char(10) || 'plan: ['));
