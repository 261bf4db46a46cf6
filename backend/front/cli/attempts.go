package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// contest makes several attempts at a goal. Their endings are held back, so that the best one's is printed last.
func (a *app) contest(w *host.Workspace, spec supervisor.Spec, attempts supervisor.Attempts) error {
	var ids []string
	watchers, endings := map[string]func(supervisor.Update){}, map[string]supervisor.Update{}
	show := func(id string, update supervisor.Update) {
		if update.Event != nil && update.Summary.Status != event.Running && endings[id].Event == nil {
			endings[id] = update
		} else if endings[id].Event == nil {
			watchers[id](update)
		}
	}
	_, err := a.driveAll(show, func(context.Context) ([]run.Summary, error) {
		started, err := a.supervisor.StartAttempts(w, spec, attempts)
		for i, opened := range started {
			ids = append(ids, opened.Run)
			watchers[opened.Run] = a.watchOn(prefixed{a.out, fmt.Sprintf("[%d] ", i+1)})
		}
		return started, err
	})
	if err != nil {
		return err
	}
	ranked, err := a.supervisor.Rivals(w, ids[0])
	if err != nil {
		return failure(err)
	}
	best := ranked[len(ranked)-1]
	if a.json {
		for _, one := range ranked {
			watchers[one.Run](endings[one.Run])
		}
		return exitFor(best.Status)
	}
	a.printAttempts(ids, ranked)
	a.watch()(endings[best.Run])
	if len(ranked) > 1 {
		a.printf("To remove the other attempts: loopagent discard --others %s\n", best.Run)
	}
	return exitFor(best.Status)
}

func (a *app) printAttempts(ids []string, ranked []run.Summary) {
	a.printf("\n")
	rows := [][]string{{"", "RUN", "STATUS", "PROOF", "CHANGE", "MODEL", ""}}
	for i, id := range ids {
		one := ranked[slices.IndexFunc(ranked, func(one run.Summary) bool { return one.Run == id })]
		row := []string{fmt.Sprintf("[%d]", i+1), id, string(one.Status), string(one.Proof), linesOf(one), one.Model, ""}
		if one.Picked != "" {
			row[len(row)-1] = "← best"
		}
		rows = append(rows, row)
	}
	_ = a.printTable(rows)
}

// prefixed begins each line with a mark. It is given whole lines.
type prefixed struct {
	out  io.Writer
	mark string
}

func (p prefixed) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		if _, err := io.WriteString(p.out, p.mark+line); err != nil {
			return 0, err
		}
	}
	return len(text), nil
}
