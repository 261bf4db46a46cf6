package journal

import (
	"gorm.io/gorm"

	"loopagent/backend/base/phrase"
)

// Workspace is a folder that has a history.
type Workspace struct {
	Path string
	Runs int
}

// Workspaces lists them, the last used first.
func (j *Journal) Workspaces() (all []Workspace, err error) {
	err = j.db.Raw(`SELECT workspace AS path, sum(counts) AS runs FROM (
			SELECT workspace, (` + byPerson + `) AS counts, started AS at FROM runs
			UNION ALL SELECT workspace, 0, created FROM loops)
		GROUP BY workspace ORDER BY max(at) DESC`).Scan(&all).Error
	if err != nil {
		return nil, readFailed(err)
	}
	return all, nil
}

// MoveWorkspace files all that is kept under one path under another, or nothing. The trees are the old path's
// worktrees, as they are to be stored. Unless the loops are to go on, they are disabled.
func (j *Journal) MoveWorkspace(old, now string, trees []Worktree, loopsGoOn bool) error {
	var clash string
	err := j.db.Transaction(func(tx *gorm.DB) error {
		err := tx.Raw(`SELECT name FROM loops WHERE workspace IN (?, ?) GROUP BY name HAVING count(*) > 1 LIMIT 1`,
			old, now).Scan(&clash).Error
		if err != nil || clash != "" {
			return err
		}
		var taken int
		if err := tx.Raw("SELECT coalesce(max(number), 0) FROM worktrees WHERE workspace = ?", now).Scan(&taken).Error; err != nil {
			return err
		}
		for _, tree := range trees {
			tree.Workspace, tree.Number = now, tree.Number+taken
			if err := tx.Updates(&tree).Error; err != nil {
				return err
			}
		}
		if err := tx.Exec("UPDATE loops SET enabled = enabled AND ? WHERE workspace = ?", loopsGoOn, old).Error; err != nil {
			return err
		}
		for _, table := range []string{"conversations", "runs", "audit", "loops"} {
			if err := tx.Table(table).Where("workspace = ?", old).Update("workspace", now).Error; err != nil {
				return err
			}
		}
		return nil
	})
	if clash != "" {
		return phrase.Errorf("adopt.loop", "both folders have a loop named %q; remove the one here first", clash)
	}
	return writeFailed(err)
}
