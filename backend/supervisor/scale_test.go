//go:build linux

package supervisor_test

import (
	"fmt"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
)

// BenchmarkShellStepAmongMany compares a command that changes one file among 100,000 with the same among 10,000.
func BenchmarkShellStepAmongMany(b *testing.B) {
	const steps = 40
	among := func(count int) float64 {
		files := map[string]string{}
		for n := range count {
			files[fmt.Sprintf("%d/%d/%d.txt", n/1000, n/20%50, n%20)] = fmt.Sprintln(n % 100)
		}
		w := newWorld(b, files)
		for n := range steps {
			w.model.Add(scripted.Shell(fmt.Sprintf("echo %d >> 3/%d/1.txt", n, n)))
		}
		w.settings.MaxSteps = 2 * steps
		wantStatus(b, w.run(), event.Done)
		var gaps []float64
		for i, requests := 0, w.model.Requests(); i < steps; i++ {
			gaps = append(gaps, requests[i+1].At.Sub(requests[i].At).Seconds()*1000)
		}
		b.ReportMetric(median(gaps), fmt.Sprintf("ms/among%d", count))
		return median(gaps)
	}
	for b.Loop() {
		b.ReportMetric(among(100_000)/among(10_000), "100k/10k")
	}
}
