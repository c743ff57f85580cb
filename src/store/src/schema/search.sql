-- All that can be recalled. The source is the id of a memory, of a message, or of the first line of
-- history with that command.
CREATE TABLE entries (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    kind   TEXT NOT NULL,
    source INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    text   TEXT NOT NULL,
    UNIQUE (kind, source)
);

-- History is indexed when it is searched, so that Enter never waits for that.
CREATE TABLE indexed_history (through INTEGER NOT NULL);
INSERT INTO indexed_history VALUES (0);

CREATE VIRTUAL TABLE words USING fts5(
    kind, text, content = entries, content_rowid = id, tokenize = 'porter unicode61'
);
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);

-- An embedding's signs find candidates quickly, and its bytes rank them. These are plain tables, so
-- that a program without sqlite-vec can still erase from them.
CREATE TABLE signs (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, bits BLOB NOT NULL);
CREATE TABLE vectors (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, bytes BLOB NOT NULL);

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO words (rowid, kind, text) VALUES (new.id, new.kind, new.text);
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    INSERT INTO words (words, rowid, kind, text) VALUES ('delete', old.id, old.kind, old.text);
END;
CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO entries VALUES (NULL, 'memory', new.id, unixepoch(), new.name || ': ' || new.fact);
END;
CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN
    DELETE FROM entries WHERE kind = 'memory' AND source = old.id;
END;
CREATE TRIGGER message_deleted AFTER DELETE ON messages BEGIN
    DELETE FROM entries WHERE kind = 'chat' AND source = old.id;
END;
CREATE TRIGGER history_deleted AFTER DELETE ON history BEGIN
    DELETE FROM entries WHERE kind = 'history' AND source = old.id;
END;
