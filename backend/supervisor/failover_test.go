package supervisor_test

import (
	"net/http"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/system/config"
)

func TestALapsedBudgetAndAnAdaptedRequestAreWarnedOf(t *testing.T) {
	w := newWorld(t, nil, scripted.Refuse(http.StatusPaymentRequired, "No credit."),
		scripted.Refuse(http.StatusBadRequest, "Extra inputs are not permitted: stream_options"))
	for _, model := range []config.Model{
		{Name: "priced", Price: &config.Price{Input: 1, Output: 1}}, {Name: "spare", Priority: new(1)},
	} {
		model.Provider, model.BaseURL, model.Model = "custom", w.model.URL+"/v1", "scripted"
		must(t, w.Home.Models.Save(models.Draft{Model: model}))
	}
	w.settings.Model, w.settings.MaxCost = event.Model{Name: "priced"}, 1
	wantStatus(t, w.run(), event.Done)
	wantWords(t, nth[event.Warned](w, 1).Text, "cost budget cannot be kept")
	wantWords(t, nth[event.Warned](w, 2).Text, "spare refused a request", "stream_options")
}
