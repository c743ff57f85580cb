-- AUTOINCREMENT: a shell may still hold a deleted chat's id, so it is never given out again.
CREATE TABLE chats (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    title     TEXT NOT NULL,
    directory TEXT NOT NULL,
    updated   INTEGER NOT NULL
);

CREATE TABLE messages (
    id     INTEGER PRIMARY KEY,
    chat   INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    time   INTEGER NOT NULL DEFAULT (unixepoch()),
    body   TEXT NOT NULL -- JSON
);
CREATE INDEX messages_by_chat ON messages (chat, id);

-- Apart from the chats, so that deleting one does not change what was spent.
CREATE TABLE usage (
    day    TEXT NOT NULL,
    model  TEXT NOT NULL,
    steps  INTEGER NOT NULL,
    input  INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    PRIMARY KEY (day, model)
) WITHOUT ROWID;
