package journal

import (
	"slices"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/record/run"
	"loopagent/backend/system/worktree"
)

// The states of a worktree.
const (
	// Copying: it holds no work yet, and whichever run is next in it makes it anew.
	Copying = "copying"
	Ready   = "ready"
	// Removing: its work is safe elsewhere, or was discarded.
	Removing = "removing"
)

// Worktree is the record of one, for as long as any of its files are there.
type Worktree struct {
	// Path is the checkout: the place of the workspace in the copy.
	Path      string `gorm:"primaryKey"`
	Workspace string
	// Number is the lowest that no other worktree of the workspace had.
	Number  int
	State   string
	Created int64
	Data    WorktreeData `gorm:"serializer:json"`
}

// WorktreeData is the part that no query looks at.
type WorktreeData struct {
	worktree.Tree
	// Base is the checkpoint of the fresh copy, against which its work is told.
	Base        string   `json:"base,omitempty"`
	ImportPaths []string `json:"importPaths,omitempty"`
	// Heir is the run that was last given the work, to land it or to merge it. It is named before it starts.
	Heir string `json:"heir,omitempty"`
	// Given is the checkpoint of the copy as it was then.
	Given string `json:"given,omitempty"`
}

// AddWorktree records a new one, and gives it its number.
func (j *Journal) AddWorktree(tree *Worktree) error {
	return writeFailed(j.db.Transaction(func(tx *gorm.DB) error {
		tree.State, tree.Created = Copying, time.Now().UnixMilli()
		err := tx.Raw(`WITH taken AS (SELECT number FROM worktrees WHERE workspace = ? UNION SELECT 0)
			SELECT min(number) + 1 FROM taken WHERE number + 1 NOT IN taken`, tree.Workspace).Scan(&tree.Number).Error
		if err != nil {
			return err
		}
		return tx.Create(tree).Error
	}))
}

// SaveWorktree records a change to one.
func (j *Journal) SaveWorktree(tree Worktree) error { return writeFailed(j.db.Updates(&tree).Error) }

// DropWorktree forgets one.
func (j *Journal) DropWorktree(path string) error {
	return writeFailed(j.db.Delete(&Worktree{Path: path}).Error)
}

// Worktrees returns those of a workspace, oldest first.
func (j *Journal) Worktrees(workspace string) (trees []Worktree, err error) {
	if err := j.db.Where("workspace = ?", workspace).Order("rowid").Find(&trees).Error; err != nil {
		return nil, readFailed(err)
	}
	return trees, nil
}

// Worktree returns the one at a path, if it is there.
func (j *Journal) Worktree(path string) (tree Worktree, found bool, err error) {
	if err := j.db.Where("path = ?", path).Find(&tree).Error; err != nil {
		return tree, false, readFailed(err)
	}
	return tree, tree.Path != "", nil
}

// RunsIn returns the runs that worked in a worktree, in order. Those that only served another are left out.
func (j *Journal) RunsIn(tree Worktree) ([]run.Summary, error) {
	const day = 24 * 60 * 60 * 1000 // by which the clock may have been set back
	runs, err := j.summaries("runs.workspace = ? AND parent = '' AND started > ? ORDER BY runs.rowid", tree.Workspace, tree.Created-day)
	return slices.DeleteFunc(runs, func(other run.Summary) bool { return other.Checkout != tree.Path }), err
}

// Attempts returns the runs of a contest, in order.
func (j *Journal) Attempts(workspace, contest string) ([]run.Summary, error) {
	return j.summaries("runs.workspace = ? AND contest = ? ORDER BY runs.rowid", workspace, contest)
}
