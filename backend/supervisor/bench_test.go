package supervisor_test

import (
	"fmt"
	"os/exec"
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
	b.ReportMetric(median(ratios), "step1000/step100")
}

// BenchmarkRun500 alternates the runs of a conversation from its 500th on with the first runs of new ones.
func BenchmarkRun500(b *testing.B) {
	w := newWorld(b, map[string]string{"count": "0"})
	w.model.Summarise(scripted.Say("Notes."))
	timed := func(conversation string) (string, float64) {
		w.model.Add(read("count"), scripted.Shell("echo 1 >> count"), scripted.Say("Done."))
		spec, began := w.spec(), time.Now()
		spec.Conversation = conversation
		opened, wait := w.begin(spec)
		wantStatus(b, wait(), event.Done)
		return opened.Conversation, time.Since(began).Seconds() * 1000
	}
	long := ""
	for range 499 {
		long, _ = timed(long)
	}
	var first, late []float64
	for b.Loop() {
		for range 30 {
			_, one := timed("")
			_, other := timed(long)
			first, late = append(first, one), append(late, other)
		}
	}
	b.ReportMetric(median(first), "ms/run1")
	b.ReportMetric(median(late)/median(first), "run500/run1")
}

// BenchmarkChecking compares a whole run that changes no test with its suite alone: a real one of about two seconds.
func BenchmarkChecking(b *testing.B) {
	const check = "python3 -m unittest -q"
	suite := "import unittest\nimport calc\n\n\nclass Case(unittest.TestCase):\n"
	for n := range 200 {
		suite += fmt.Sprintf("    def test_%d(self):\n        assert sum(map(calc.same, range(250000))) > %d\n", n, n)
	}
	note := func(text string) scripted.Step { return edit("calc.py", "def same", "# "+text+"\ndef same") }
	timed := func(work func()) float64 {
		began := time.Now()
		work()
		return time.Since(began).Seconds()
	}
	var first, followUp []float64
	for b.Loop() {
		files := map[string]string{"calc.py": "def same(x):\n    return x\n", "test_calc.py": suite}
		w := newWorld(b, files, note("one"), scripted.Say("Done."), note("two"))
		alone := exec.Command("sh", "-c", "PYTHONDONTWRITEBYTECODE=1 "+check)
		alone.Dir = w.dir
		bare := timed(func() { must(b, alone.Run()) })
		first = append(first, timed(func() { wantStatus(b, w.run(check), event.Verified) })/bare)
		followUp = append(followUp, timed(func() { wantStatus(b, w.followUp(check), event.Verified) })/bare)
	}
	b.ReportMetric(median(first), "first/suite")
	b.ReportMetric(median(followUp), "follow-up/suite")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
