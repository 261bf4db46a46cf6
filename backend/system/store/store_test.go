package store

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryEarlierFormatIsUpgradedWithItsEventsAndKeptAsItWas(t *testing.T) {
	for format := 1; format < len(migrations()); format++ {
		home := t.TempDir()
		path := filepath.Join(home, FileName)
		old, err := sql.Open("sqlite", path)
		if err != nil {
			t.Fatal(err)
		}
		_, err = old.ExecContext(t.Context(), strings.Join(migrations()[:format], "")+fmt.Sprintf(`PRAGMA user_version = %d;
			INSERT INTO conversations (id, workspace, title, updated) VALUES ('c', '/w', 'goal', 1);
			INSERT INTO events (conversation, seq, data) VALUES ('c', 1, '{"run": "r"}'), ('c', 2, 'junk')`, format))
		if err != nil || old.Close() != nil {
			t.Fatal(err)
		}
		db, err := Open(home)
		if err != nil {
			t.Fatal(err)
		}
		var owners string
		err = db.Raw("SELECT group_concat(owner ORDER BY seq) FROM events").Scan(&owners).Error
		if _, missing := os.Stat(CopyPath(path, format)); err != nil || owners != "r," || missing != nil || Close(db) != nil {
			t.Errorf("from format %d the events belong to %q: %v, %v", format, owners, err, missing)
		}
	}
}
