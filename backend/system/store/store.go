// Package store opens the embedded SQLite database and brings its schema up to date.
package store

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"loopagent/backend/base/phrase"

	"github.com/glebarez/sqlite"
	"github.com/gofrs/flock"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// FileName is the database's name in the data folder.
const FileName = "loopagent.db"

// Open opens the database in the data folder home. It refuses one that a newer release wrote, and leaves it as it is.
func Open(home string) (*gorm.DB, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, phrase.Errorf("store.folder",
			"making the data folder: %w; set LOOPAGENT_HOME to a folder you can write", err)
	}
	path := filepath.Join(home, FileName)
	// SQLite would create the file readable by everyone. O_EXCL also keeps this away from a database that is
	// open, whose locks a second descriptor would drop on closing.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	db, err := gorm.Open(sqlite.Open(address(path)), &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true})
	if err == nil {
		if err = migrate(db, path); err != nil {
			_ = Close(db)
		}
	}
	if IsFull(err) {
		return nil, phrase.Errorf("store.full", "the disk that holds %s is full (%w); free some space there", home, err)
	}
	if err != nil {
		return nil, phrase.Errorf("store.unusable", "%s cannot be used: %w. It was left as it is", path, err)
	}
	return db, nil
}

// Close closes a database from Open.
func Close(db *gorm.DB) error {
	pool, err := db.DB()
	if err != nil {
		return err
	}
	return pool.Close()
}

// address asks for write locks at the start of a transaction, so that two processes queue instead of deadlocking.
func address(path string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return "file://" + (&url.URL{Path: path}).EscapedPath() +
		"?_txlock=immediate&_pragma=busy_timeout(15000)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(1)"
}

func migrate(db *gorm.DB, path string) error {
	pool, err := db.DB()
	if err != nil {
		return err
	}
	pool.SetMaxOpenConns(1)
	steps := migrations()
	if version, err := readVersion(db, len(steps)); err != nil || version == len(steps) {
		return err
	}
	// Switching to WAL does not wait on SQLite's busy timeout, so two first launches take turns here.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	version, err := readVersion(db, len(steps))
	if err != nil || version == len(steps) {
		return err
	}
	if version > 0 {
		if err := keepCopy(db, CopyPath(path, version)); err != nil {
			return phrase.Errorf("store.copy", "it could not be copied before its upgrade: %w", err)
		}
	}
	if err := db.Exec("PRAGMA journal_mode = WAL").Error; err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error {
		for _, step := range steps[version:] {
			if err := tx.Exec(step).Error; err != nil {
				return err
			}
		}
		return tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(steps))).Error
	})
}

// CopyPath names the copy that is kept of a database as it was in a format.
func CopyPath(database string, format int) string {
	return fmt.Sprintf("%s.format%d", database, format)
}

// keepCopy gives the copy its name only once it is whole and on the disk.
func keepCopy(db *gorm.DB, path string) error {
	partial := path + ".partial"
	defer func() { _ = os.Remove(partial) }()
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Exec("VACUUM INTO ?", partial).Error, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// IsFull reports whether an error means that the disk has no room.
func IsFull(err error) bool {
	const sqliteFull, sqliteShmSize = 13, 4874 // the second if the log's index cannot grow, as on opening
	var coded interface{ Code() int }
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		(errors.As(err, &coded) && (coded.Code() == sqliteFull || coded.Code() == sqliteShmSize))
}

// Explain names the database in an error that means that it is damaged. It returns any other as it is.
func Explain(err error) error {
	const sqliteCorrupt, sqliteNotADatabase = 11, 26
	var coded interface{ Code() int }
	if !errors.As(err, &coded) || (coded.Code()&0xff != sqliteCorrupt && coded.Code() != sqliteNotADatabase) {
		return err
	}
	return phrase.Errorf("store.damaged",
		"%s in the data folder is damaged (%w). Put back a copy of it, or move it away to start with no history", FileName, err)
}

func readVersion(db *gorm.DB, newest int) (int, error) {
	var version int
	if err := db.Raw("PRAGMA user_version").Scan(&version).Error; err != nil {
		return 0, err
	}
	if version > newest {
		return 0, phrase.Errorf("store.newer",
			"a newer Loop Agent wrote it (format %d; this one reads up to %d), so upgrade the program", version, newest)
	}
	return version, nil
}
