package supervisor

import (
	"cmp"
	"context"

	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
)

func onModel(verb, name string) deed { return deed{Models, event.KindModel, verb, name} }

// SaveModel adds a model, or replaces one.
func (s *Supervisor) SaveModel(draft models.Draft) error {
	return s.did(s.Home.Models.Save(draft), onModel("save", draft.Model.Name))
}

// RemoveModel deletes a model and its key.
func (s *Supervisor) RemoveModel(name string) error {
	return s.did(s.Home.Models.Remove(name), onModel("remove", name))
}

// UseModel makes a model the current one.
func (s *Supervisor) UseModel(name string) error {
	return s.did(s.Home.Models.Use(name), onModel("use", name))
}

// MoveModel puts a model at another place in the list, which is also the order of failover.
func (s *Supervisor) MoveModel(name string, to int) error {
	return s.did(s.Home.Models.Move(name, to), onModel("reorder", name))
}

// TestModel asks a draft's model for one tool call.
func (s *Supervisor) TestModel(ctx context.Context, draft models.Draft) (models.Diagnosis, error) {
	result, err := s.Home.Models.Test(ctx, draft)
	return result, s.did(err, deed{kind: event.KindModel, verb: "test", target: cmp.Or(draft.Model.Name, draft.Model.Model)})
}

// DownloadModel fetches an offered model and makes it current.
func (s *Supervisor) DownloadModel(ctx context.Context, offer models.Offer, progress func(models.Progress)) error {
	return s.did(s.Home.Models.Download(ctx, offer, progress), onModel("download", offer.Model))
}

// ForgetLearnt clears what refusals taught about a model, or about all of them for "".
func (s *Supervisor) ForgetLearnt(name string) error {
	return s.did(s.Home.Models.Forget(name), onModel("forget", cmp.Or(name, "all")))
}
