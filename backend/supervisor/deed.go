package supervisor

import "log/slog"

// deed is something that the person did, as the audit log names it. A topic, if any, is what it changed.
type deed struct {
	topic              Topic
	kind, verb, target string
}

// did is the one place where the person's actions are audited and announced. It passes on the action's error.
func (s *Supervisor) did(err error, d deed) error {
	if err != nil {
		return err
	}
	if err := s.Home.Journal.Record(d.kind, d.target, d.verb); err != nil {
		slog.Warn("writing the audit log", "error", err)
	}
	if d.topic != "" {
		s.publish(Update{Changed: d.topic})
	}
	return nil
}
