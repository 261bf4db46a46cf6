package ollama

import (
	"context"
	"net/http"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

// Pull has the server download the target's model, and reports the bytes done and due over all its layers.
func Pull(ctx context.Context, target llm.Target, report func(status string, done, total int64)) error {
	body, err := target.Send(ctx, http.MethodPost, target.BaseURL+"/api/pull",
		llm.JSON(llm.Object{"model": target.Model, "stream": true}))
	if err != nil {
		return err
	}
	type layer struct{ done, total int64 }
	layers := map[string]layer{}
	finished := false
	err = llm.ReadFrames(body, func(frame gjson.Result) error {
		layers[frame.Get("digest").Str] = layer{frame.Get("completed").Int(), frame.Get("total").Int()}
		var sum layer
		for _, one := range layers {
			sum = layer{sum.done + one.done, sum.total + one.total}
		}
		status := frame.Get("status").Str
		report(status, sum.done, sum.total)
		finished = status == "success"
		return nil
	})
	return llm.Ended(err, finished)
}
