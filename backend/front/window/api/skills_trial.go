package api

import (
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
)

// Trial is how a test run of a skill ended.
type Trial struct {
	OK     bool   `json:"ok"`
	Output string `json:"output"`
	// Steps are the actions that the skill took, each as "tool target".
	Steps []string `json:"steps"`
}

// TrialApproval is an action of a test run that waits for the person. Runs.Answer replies to it, and Runs.Cancel ends the run.
type TrialApproval struct {
	Call    string `json:"call"`
	Target  string `json:"target"`
	Preview string `json:"preview"`
	Rule    string `json:"rule"`
}

// Try runs a skill as a run of its own, through the gate, and returns when it ends. It emits "skills:approval" for each question.
func (k *Skills) Try(name string, inputs map[string]string) (Trial, error) {
	return withWorkspace(k.session, func(w *host.Workspace) (Trial, error) {
		values := map[string]any{}
		for input, value := range inputs {
			values[input] = value
		}
		request := engine.Request{Settings: w.DefaultSettings()}
		if err := w.AsSkillRun(&request, name, values); err != nil {
			return Trial{}, err
		}
		steps, output, ended := []string{}, "", make(chan Trial, 1)
		runner, err := w.Engine.Start(request, engine.Frontend{Attended: true, Event: func(e event.Event) {
			switch body := e.Body.(type) {
			case event.ApprovalRequested:
				k.session.Emit("skills:approval", TrialApproval{body.Call, body.Action.Target, body.Action.Diff + body.Action.Details, body.Action.Rule})
			case event.ToolStarted:
				if body.Parent != "" {
					steps = append(steps, body.Tool+" "+body.Action.Target)
				}
			case event.ToolFinished:
				output = body.Output
			case event.RunFinished:
				if body.Status != event.Done {
					output = body.Reason
				}
				ended <- Trial{OK: body.Status == event.Done, Output: output, Steps: steps}
			}
		}})
		if err != nil {
			return Trial{}, err
		}
		w.Go(runner)
		select {
		case trial := <-ended:
			return trial, nil
		case <-k.session.Context().Done():
			return Trial{}, k.session.Context().Err()
		}
	})
}
