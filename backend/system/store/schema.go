package store

// migrations lists the schema's steps; the database's user_version counts those applied. A released step never changes.
// Times are Unix milliseconds.
func migrations() []string {
	return []string{`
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
`}
}
