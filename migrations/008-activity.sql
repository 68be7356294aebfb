-- How often agents and commands read memory. It holds no text.
CREATE TABLE recall_days (
  day TEXT PRIMARY KEY,  -- in UTC
  recalls INTEGER NOT NULL
) WITHOUT ROWID;
