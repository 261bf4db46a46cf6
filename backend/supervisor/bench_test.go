package supervisor_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
)

// BenchmarkStep1000 compares the hundred steps around step 1,000 with those around step 100, from one request to
// the next. The window is small enough to be compacted several times in each hundred, so both see requests of every size.
func BenchmarkStep1000(b *testing.B) {
	var ratios []float64
	for b.Loop() {
		w := newWorld(b, nil)
		for n := range 1051 {
			name := fmt.Sprintf("notes/%d.txt", n)
			w.write(map[string]string{name: fmt.Sprintf("%0600d\n", n)})
			w.model.Add(read(name))
		}
		w.model.Summarise(scripted.Say("Notes."))
		w.settings.MaxSteps, w.settings.Model.ContextWindow = 2000, 8000
		wantStatus(b, w.run(), event.Done)
		requests := w.model.Requests()
		around := func(step int) float64 {
			var gaps []time.Duration
			for i := step - 50; i < step+50; i++ {
				gaps = append(gaps, requests[i+1].At.Sub(requests[i].At))
			}
			slices.Sort(gaps)
			return gaps[len(gaps)/2].Seconds() * 1000
		}
		b.ReportMetric(around(100), "ms/step100")
		ratios = append(ratios, around(1000)/around(100))
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "step1000/step100")
}
