package api

import (
	"context"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/models"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

const maxUsageDays = 366

// Models serves the Models page, the first start and the chat's choice of model. It emits "models:changed" and "models:progress".
type Models struct {
	session        *Session
	download, test cancellable
}

// NewModels returns the bound struct.
func NewModels(s *Session) *Models { return &Models{session: s} }

// cancellable is long work of which one runs at a time, and which another call can end.
type cancellable struct {
	mu     sync.Mutex
	cancel context.CancelFunc
}

// begin ends the work before, and returns the context of the next.
func (c *cancellable) begin(parent context.Context) (context.Context, context.CancelFunc) {
	c.end()
	ctx, cancel := context.WithCancel(parent)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancel = cancel
	return ctx, cancel
}

func (c *cancellable) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.cancel()
	}
}

// ModelList is the saved models in their order. Current is empty only if there are none.
type ModelList struct {
	Current string          `json:"current"`
	Saved   []config.Model  `json:"saved"`
	Presets []models.Preset `json:"presets"`
	// CatalogueDate is the day of the built-in windows and prices, as 2006-01-02.
	CatalogueDate string `json:"catalogueDate"`
}

// List returns the saved models. It holds no key.
func (m *Models) List() (ModelList, error) {
	home, err := m.session.homeNow()
	if err != nil {
		return ModelList{}, err
	}
	saved := home.Models.Saved()
	return ModelList{
		Current: saved.Current, Saved: append([]config.Model{}, saved.Saved...), Presets: models.Presets(),
		CatalogueDate: models.CatalogueDate(),
	}, nil
}

// Save adds a model, or replaces one.
func (m *Models) Save(draft models.Draft) error {
	return m.session.do(func(s *supervisor.Supervisor) error { return s.SaveModel(draft) })
}

// Remove deletes a model and its key.
func (m *Models) Remove(name string) error {
	return m.session.do(func(s *supervisor.Supervisor) error { return s.RemoveModel(name) })
}

// Use makes a model the current one.
func (m *Models) Use(name string) error {
	return m.session.do(func(s *supervisor.Supervisor) error { return s.UseModel(name) })
}

// Move puts a model at another place in the list, which is also the order of failover.
func (m *Models) Move(name string, to int) error {
	return m.session.do(func(s *supervisor.Supervisor) error { return s.MoveModel(name, to) })
}

// Learnt lists how models are asked differently because of their refusals.
func (m *Models) Learnt() ([]models.Learnt, error) {
	home, err := m.session.homeNow()
	if err != nil {
		return nil, err
	}
	return home.Models.Learnt()
}

// Forget clears what was learnt of a model.
func (m *Models) Forget(name string) error {
	return m.session.do(func(s *supervisor.Supervisor) error { return s.ForgetLearnt(name) })
}

func withHome[T any](s *Session, work func(*host.Home) (T, error)) (T, error) {
	home, err := s.Home()
	if err != nil {
		var none T
		return none, err
	}
	return work(home)
}

// Online reports whether the server of a saved model, or of the current one for "", answers. It costs no tokens.
func (m *Models) Online(name string) (bool, error) {
	return withHome(m.session, func(home *host.Home) (bool, error) { return home.Models.Online(m.session.Context(), name), nil })
}

// Test asks a draft's model for one tool call.
func (m *Models) Test(draft models.Draft) (models.Diagnosis, error) {
	ctx, cancel := m.test.begin(m.session.Context())
	defer cancel()
	return withAny(m.session, func(s *supervisor.Supervisor, _ *host.Workspace) (models.Diagnosis, error) {
		return s.TestModel(ctx, draft)
	})
}

// CancelTest ends a test that nobody waits for any more.
func (m *Models) CancelTest() { m.test.end() }

// ServerModels lists the models at a draft's server.
func (m *Models) ServerModels(draft models.Draft) ([]models.Facts, error) {
	return withHome(m.session, func(home *host.Home) ([]models.Facts, error) {
		return home.Models.ServerModels(m.session.Context(), draft)
	})
}

// Discover looks for keys in the environment and for model servers on this computer.
func (m *Models) Discover() (models.Discovery, error) {
	return withHome(m.session, func(home *host.Home) (models.Discovery, error) {
		return home.Models.Discover(m.session.Context()), nil
	})
}

// Download fetches an offered model and makes it current. Being cancelled is no error.
func (m *Models) Download(offer models.Offer) error {
	ctx, cancel := m.download.begin(m.session.Context())
	defer cancel()
	err := m.session.do(func(s *supervisor.Supervisor) error {
		return s.DownloadModel(ctx, offer, func(progress models.Progress) { m.session.Emit("models:progress", progress) })
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// CancelDownload ends the download.
func (m *Models) CancelDownload() { m.download.end() }

// ModelUsage is the use of models over some days.
type ModelUsage struct {
	ByModel []models.Totals `json:"byModel"`
	ByDay   []models.Totals `json:"byDay"`
}

// Usage sums up the last days.
func (m *Models) Usage(days int) (usage ModelUsage, err error) {
	home, err := m.session.homeNow()
	if err != nil {
		return usage, err
	}
	if days < 1 || days > maxUsageDays {
		return usage, phrase.Errorf("usage.days", "usage covers from 1 to 366 days")
	}
	if usage.ByModel, err = home.Models.UsageByModel(models.StartOfDay(days - 1)); err == nil {
		usage.ByDay, err = home.Models.UsageByDay(days)
	}
	return usage, err
}
