package journal

import (
	"cmp"
	"encoding/json"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/loop"
	"loopagent/backend/record/run"
	"loopagent/backend/system/search"
)

const (
	// keptFirings bounds a loop's log.
	keptFirings = 500
	// seenRow is the time, and seenOutcome the outcome, of the row that holds what a loop has seen of its files.
	seenRow, seenOutcome = 0, "seen"
)

// Loops returns the loops of a workspace, or of all if that is empty, oldest first.
func (j *Journal) Loops(workspace string) ([]loop.Loop, error) {
	loops := []loop.Loop{}
	if err := j.db.Where("? IN (workspace, '')", workspace).Order("rowid").Find(&loops).Error; err != nil {
		return nil, readFailed(err)
	}
	return loops, nil
}

// SaveLoop adds a loop, or replaces the one with its ID.
func (j *Journal) SaveLoop(l loop.Loop) error {
	return j.db.Transaction(func(tx *gorm.DB) error {
		var taken int64
		err := tx.Table("loops").Where("workspace = ? AND name = ? AND id != ?", l.Workspace, l.Name, l.ID).Count(&taken).Error
		if err == nil && taken > 0 {
			return phrase.Errorf("loop.taken", "this workspace has a loop named %q already; remove it, or choose another name", l.Name)
		}
		return writeFailed(tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&l).Error)
	})
}

// ChangeLoop changes a loop as it is just now, if it is still there.
func (j *Journal) ChangeLoop(id string, change func(*loop.Loop)) error {
	return writeFailed(j.db.Transaction(func(tx *gorm.DB) error {
		var l loop.Loop
		if err := tx.Where("id = ?", id).Find(&l).Error; err != nil || l.ID == "" {
			return err
		}
		change(&l)
		return tx.Save(&l).Error
	}))
}

// DropLoop removes a loop with its log. Its runs stay.
func (j *Journal) DropLoop(id string) error {
	return writeFailed(j.db.Delete(&loop.Loop{ID: id}).Error)
}

// Firings returns a loop's latest, newest first.
func (j *Journal) Firings(id string, most int) (firings []loop.Firing, err error) {
	if err := j.db.Where("loop = ? AND due != ?", id, seenRow).Order("rowid DESC").Limit(most).Find(&firings).Error; err != nil {
		return nil, readFailed(err)
	}
	return firings, nil
}

// Going returns the firing of a loop that is not over, if there is one.
func (j *Journal) Going(id string) (firing loop.Firing, found bool, err error) {
	if err := j.db.Where("loop = ? AND outcome = ?", id, loop.Going).Limit(1).Find(&firing).Error; err != nil {
		return firing, false, readFailed(err)
	}
	return firing, firing.Loop != "", nil
}

// LastDue returns the latest time that a loop has fired for, up to a moment.
func (j *Journal) LastDue(id string, upTo int64) (due int64, err error) {
	if err := j.db.Raw("SELECT max(coalesce(max(due), 0), 0) FROM firings WHERE loop = ? AND due <= ?", id, upTo).Scan(&due).Error; err != nil {
		return 0, readFailed(err)
	}
	return due, nil
}

// Claim records a firing, unless its time has one. seen, if not nil, is recorded with it.
func (j *Journal) Claim(firing loop.Firing, seen search.Survey) (claimed bool, err error) {
	err = j.db.Transaction(func(tx *gorm.DB) error {
		created := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&firing)
		if claimed = created.RowsAffected > 0; !claimed {
			return created.Error
		}
		if seen != nil {
			if err := keepSeen(tx, firing.Loop, seen); err != nil {
				return err
			}
		}
		return tx.Exec(`DELETE FROM firings WHERE loop = ? AND outcome IN (?, ?) AND due != (SELECT max(due) FROM firings WHERE loop = ?)
			AND rowid NOT IN (SELECT rowid FROM firings WHERE loop = ? ORDER BY rowid DESC LIMIT ?)`,
			firing.Loop, loop.Ran, loop.Skipped, firing.Loop, firing.Loop, keptFirings).Error
	})
	return claimed && err == nil, writeFailed(err)
}

// SaveFiring records what came of one.
func (j *Journal) SaveFiring(firing loop.Firing) error {
	return writeFailed(j.db.Select("outcome", "run", "data").Updates(&firing).Error)
}

// KeepSeen records what a loop has seen of its files.
func (j *Journal) KeepSeen(id string, seen search.Survey) error {
	return writeFailed(keepSeen(j.db, id, seen))
}

func keepSeen(tx *gorm.DB, id string, seen search.Survey) error {
	data, err := json.Marshal(seen)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO firings (loop, due, at, outcome, run, data) VALUES (?, ?, 0, ?, '', ?)
		ON CONFLICT DO UPDATE SET data = excluded.data`, id, seenRow, seenOutcome, string(data)).Error
}

// Seen reads that back.
func (j *Journal) Seen(id string) (seen search.Survey, err error) {
	var data string
	if err := j.db.Raw("SELECT data FROM firings WHERE loop = ? AND due = ?", id, seenRow).Scan(&data).Error; err != nil {
		return nil, readFailed(err)
	}
	err = json.Unmarshal([]byte(cmp.Or(data, "{}")), &seen)
	return seen, err
}

// RunsOfLoop returns a loop's runs since a time, newest first.
func (j *Journal) RunsOfLoop(l loop.Loop, since int64, most int) ([]run.Summary, error) {
	return j.summaries("runs.workspace = ? AND loop = ? AND parent = '' AND started >= ? ORDER BY runs.rowid DESC LIMIT ?",
		l.Workspace, l.ID, since, most)
}
