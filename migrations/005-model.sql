-- One row for each attempt at a model call. It holds no text.
CREATE TABLE model_calls (
  pk INTEGER PRIMARY KEY,
  day TEXT NOT NULL,         -- in UTC
  job TEXT NOT NULL,
  purpose TEXT NOT NULL,
  counted INTEGER NOT NULL,  -- against the cap: the reservation, until the usage is reported
  inputTokens INTEGER NOT NULL DEFAULT 0,
  outputTokens INTEGER NOT NULL DEFAULT 0,
  cacheReadTokens INTEGER NOT NULL DEFAULT 0,
  cacheWriteTokens INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX model_calls_by_day ON model_calls (day, counted);
CREATE INDEX model_calls_by_job ON model_calls (job);

-- Rules read the messages up to this pk even when a model is set: they are imported history.
ALTER TABLE sessions ADD COLUMN historyUpTo INTEGER NOT NULL DEFAULT 0;
-- Up to this pk, rules have taken each "remember" and "forget" ahead of the model.
ALTER TABLE sessions ADD COLUMN askedUpTo INTEGER NOT NULL DEFAULT 0;
-- How many characters of the message after the watermark have been read, when it takes several calls.
ALTER TABLE sessions ADD COLUMN partlyRead INTEGER NOT NULL DEFAULT 0;
