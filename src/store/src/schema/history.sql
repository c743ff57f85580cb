CREATE TABLE history (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    command   TEXT NOT NULL,
    directory TEXT NOT NULL,    -- empty if it was imported
    started   INTEGER NOT NULL,
    status    INTEGER,          -- NULL until it ends
    duration  INTEGER,          -- in milliseconds
    by_agent  INTEGER NOT NULL
);
CREATE INDEX history_by_command ON history (command);
CREATE INDEX history_by_directory ON history (directory, command) WHERE directory <> '';

-- Holds a row once other shells' history files have been looked for.
CREATE TABLE history_import (done INTEGER PRIMARY KEY);

-- Where the user sent each line that routing asked about.
CREATE TABLE route_choices (
    line     TEXT PRIMARY KEY,
    to_agent INTEGER NOT NULL
) WITHOUT ROWID;
