CREATE TABLE memories (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE COLLATE NOCASE,
    fact    TEXT NOT NULL,
    pinned  INTEGER NOT NULL,
    expires INTEGER
);
CREATE INDEX pinned_memories ON memories (id) WHERE pinned;
CREATE INDEX expiring_memories ON memories (expires) WHERE expires NOT NULL;

CREATE TABLE goals (
    id      INTEGER PRIMARY KEY,
    title   TEXT NOT NULL,
    state   TEXT NOT NULL CHECK (state IN ('active', 'paused', 'complete')),
    blocker TEXT
);
CREATE UNIQUE INDEX one_active_goal ON goals (state) WHERE state = 'active';

CREATE TABLE goal_notes (
    id   INTEGER PRIMARY KEY,
    goal INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    kind TEXT NOT NULL,
    time INTEGER NOT NULL DEFAULT (unixepoch()),
    text TEXT NOT NULL
);

-- The digest of a directory's own agent files, as they were when the user trusted them.
CREATE TABLE trusted (
    directory TEXT PRIMARY KEY,
    digest    BLOB NOT NULL
) WITHOUT ROWID;
