package store

// migrations lists the schema's steps; the database's user_version counts those applied. A released step never changes.
// Times are Unix milliseconds.
func migrations() []string {
	return []string{format1, format2, format3}
}

const format1 = `
CREATE TABLE conversations (
	id        TEXT PRIMARY KEY,
	workspace TEXT NOT NULL,
	title     TEXT NOT NULL,
	updated   INTEGER NOT NULL
);
CREATE INDEX conversations_by_workspace ON conversations (workspace, updated);

CREATE TABLE events (
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	seq          INTEGER NOT NULL,
	data         TEXT NOT NULL,
	PRIMARY KEY (conversation, seq)
);

CREATE TABLE runs (
	id           TEXT PRIMARY KEY,
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	workspace    TEXT NOT NULL,
	goal         TEXT NOT NULL,
	status       TEXT NOT NULL,
	reason       TEXT NOT NULL,
	started      INTEGER NOT NULL
);
CREATE INDEX runs_by_workspace ON runs (workspace);
CREATE INDEX runs_by_conversation ON runs (conversation);

CREATE VIRTUAL TABLE conversation_text USING fts5 (conversation UNINDEXED, text, tokenize = 'trigram');

CREATE TABLE audit (
	id        INTEGER PRIMARY KEY,
	at        INTEGER NOT NULL,
	workspace TEXT NOT NULL,
	run       TEXT NOT NULL,
	kind      TEXT NOT NULL,
	action    TEXT NOT NULL,
	target    TEXT NOT NULL,
	decision  TEXT NOT NULL,
	rule      TEXT NOT NULL
);

CREATE TABLE model_calls (
	id             INTEGER PRIMARY KEY,
	at             INTEGER,
	model          TEXT,
	ok             INTEGER,
	first_token_ms INTEGER,
	latency_ms     INTEGER,
	input_tokens   INTEGER,
	output_tokens  INTEGER,
	cached_tokens  INTEGER,
	cost           REAL
);

CREATE TABLE model_traits (
	identity TEXT PRIMARY KEY,
	at       INTEGER NOT NULL,
	data     TEXT NOT NULL
);
`

// format2 makes room for many runs in many checkouts. A checkout of "" is the workspace's own folder.
const format2 = `
-- A snapshot is the conversation's state up to some event, which spares replaying those.
ALTER TABLE conversations ADD COLUMN checkout TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN snapshot TEXT;

-- An event whose orders hold a key is stored masked, and whole in sealed.
ALTER TABLE events ADD COLUMN run TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN sealed BLOB;
UPDATE events SET run = coalesce(json_extract(data, '$.run'), '') WHERE json_valid(data);
CREATE INDEX events_by_run ON events (run, seq);

-- A window of format 1 that was open during the migration goes on writing without the column.
CREATE TRIGGER events_of_format_1 AFTER INSERT ON events WHEN new.run = '' AND json_valid(new.data) BEGIN
	UPDATE events SET run = coalesce(json_extract(new.data, '$.run'), '')
	WHERE conversation = new.conversation AND seq = new.seq;
END;

-- The summary holds for as long as summary_seq is the number of the run's last event.
ALTER TABLE runs ADD COLUMN summary TEXT;
ALTER TABLE runs ADD COLUMN summary_seq INTEGER NOT NULL DEFAULT 0;
-- A run that no person started has a parent and a role, or a loop. Attempts at one goal share a contest.
ALTER TABLE runs ADD COLUMN parent TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN role TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN loop TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN contest TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_status ON runs (workspace, status);

ALTER TABLE audit ADD COLUMN why TEXT;

CREATE TABLE worktrees (
	path      TEXT PRIMARY KEY,
	workspace TEXT NOT NULL,
	number    INTEGER NOT NULL,
	state     TEXT NOT NULL,
	created   INTEGER NOT NULL,
	data      TEXT NOT NULL
);

CREATE TABLE loops (
	id        TEXT PRIMARY KEY,
	workspace TEXT NOT NULL,
	name      TEXT NOT NULL,
	enabled   INTEGER NOT NULL,
	created   INTEGER NOT NULL,
	data      TEXT NOT NULL,
	UNIQUE (workspace, name)
);

-- The key keeps two programs, or a crash, from firing a loop twice for one time.
CREATE TABLE firings (
	loop    TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
	due     INTEGER NOT NULL,
	at      INTEGER NOT NULL,
	outcome TEXT NOT NULL,
	run     TEXT NOT NULL,
	data    TEXT NOT NULL,
	PRIMARY KEY (loop, due)
);
`

// format3 finds a format 1 window's events by a computed column. The trigger was compiled anew for every event.
const format3 = `
DROP TRIGGER events_of_format_1;
DROP INDEX events_by_run;
ALTER TABLE events ADD COLUMN owner TEXT AS (CASE
	WHEN run != '' THEN run
	WHEN json_valid(data) THEN coalesce(json_extract(data, '$.run'), '')
	ELSE '' END);
CREATE INDEX events_by_owner ON events (owner, seq);
`
