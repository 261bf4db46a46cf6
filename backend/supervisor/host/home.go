// Package host builds and closes everything: the services of the data folder, of each workspace and of each
// checkout. It is the only wiring.
package host

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"

	"loopagent/backend/model/models"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/journal"
	"loopagent/backend/system/config"
	"loopagent/backend/system/fileops"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/secret"
	"loopagent/backend/system/store"
	"loopagent/backend/tool/mcp"
)

// Home holds the services that all workspaces share.
type Home struct {
	Dir         string
	Config      *config.Store
	Secrets     *secret.Store
	Journal     *journal.Journal
	Models      *models.Service
	Procs       *proc.Registry
	Checkpoints *checkpoint.Store
	// Resident is set, before any run, by a front end that stays open from one run to the next.
	Resident bool

	db     *gorm.DB
	log    io.Closer
	leases lease.Dir
	seats  *seats

	mu sync.Mutex
	// spare holds the saved MCP servers while no workspace is open.
	spare *mcp.Hub
}

// Open opens the data folder that the environment names, and starts the log in it.
func Open() (*Home, error) {
	dir, err := config.Home()
	if err != nil {
		return nil, err
	}
	h, err := OpenAt(dir)
	if err == nil {
		h.startLog()
	}
	return h, err
}

// OpenAt opens a data folder, making it if need be.
func OpenAt(dir string) (*Home, error) {
	db, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved // the gate judges resolved paths
	}
	locks := filepath.Join(dir, "locks")
	h := &Home{Dir: dir, db: db, leases: lease.Dir(locks), Config: config.Open(dir), Secrets: secret.Open(dir)}
	h.seats = &seats{leases: h.leases, limit: func() int { return h.Config.Get().Agent.MaxRuns }, front: semaphore.NewWeighted(1)}
	h.Checkpoints = checkpoint.New(filepath.Join(dir, "checkpoints"))
	h.Journal = journal.New(db, h.Secrets, h.leases)
	h.Models = models.New(h.Config, h.Secrets, db)
	h.Procs = proc.NewRegistry(h.Models.EnvKeys(), locks)
	h.Models.SetLauncher(h.Procs)
	return h, nil
}

// Close ends every process that was started, and closes the database.
func (h *Home) Close() error {
	h.CloseSpareServers()
	h.Models.Close()
	h.Procs.Close()
	err := errors.Join(h.Tidy(), store.Close(h.db))
	if h.log != nil {
		err = errors.Join(err, h.log.Close())
	}
	return err
}

// LoadLoginEnvironment gives a program that was started from a menu the PATH and the model keys of the person's shell.
func (h *Home) LoadLoginEnvironment(ctx context.Context) {
	h.Procs.LoadLoginEnvironment(ctx)
	h.Models.AdoptKeys(h.Procs.LoginVariable)
}

// HoldLoop takes the lease of whoever fires a loop.
func (h *Home) HoldLoop(id string, patience time.Duration) (*lease.Lease, error) {
	return h.leases.Take("loop-"+id, patience)
}

func (h *Home) outputs() string { return filepath.Join(h.Dir, "outputs") }

// Tidy drops the audit entries that are past their retention, and all but the newest long outputs.
func (h *Home) Tidy() error {
	const keptOutputs = 50
	if entries, _ := os.ReadDir(h.outputs()); len(entries) > keptOutputs {
		for _, entry := range entries[:len(entries)-keptOutputs] { // their names start with the time
			_ = os.Remove(filepath.Join(h.outputs(), entry.Name()))
		}
	}
	if days := h.Config.Get().Security.AuditDays; days > 0 && h.Config.Damage() == nil {
		return h.Journal.PruneAudit(time.Now().AddDate(0, 0, -days))
	}
	return nil
}

// Trash holds what the person deleted in the explorer.
func (h *Home) Trash() fileops.Trash { return fileops.Trash{Dir: filepath.Join(h.Dir, "trash")} }
