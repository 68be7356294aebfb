-- Lets a dream read the newest typed messages a page at a time, without sorting them all.
CREATE INDEX messages_typed_by_time ON messages (timestamp DESC, digest) WHERE origin = 'human';
