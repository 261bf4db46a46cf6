package loop

import (
	"time"

	"loopagent/backend/base/phrase"
)

// Trusted is how far ahead of the clock a time on record is believed. Within it, a clock that was set back waits until
// it has caught up. Past it the clock was wrong then, and the loop must not fall silent for years.
const Trusted = 25 * time.Hour

// Due says whether a loop fires now, and for which time. last is the latest time that it has fired for, as far as that
// is Trusted, and changed holds the watched files that differ from what it has seen. Missed times become one firing.
func Due(l Loop, last int64, now time.Time, changed []string) (due int64, cause phrase.Phrase, ok bool) {
	times := l.Orders.timesOf(now.Location())
	switch {
	case !l.Enabled:
		return 0, cause, false
	case times == nil:
		return max(now.UnixMilli(), last+1), phrase.New("loop.changed", "These files changed: %s.", phrase.List(changed)), len(changed) > 0
	}
	first := times.after(l.after(last, now))
	if first.IsZero() || first.After(now) {
		return 0, cause, false
	}
	latest := latestOf(times, first, now)
	const layout = "2006-01-02 15:04"
	cause = phrase.New("loop.due", "It was due at %s.", latest.In(now.Location()).Format(layout))
	if latest.After(first) {
		cause = phrase.New("loop.missed", "It was due at %s, and also stands for the times missed since %s.",
			latest.In(now.Location()).Format(layout), first.In(now.Location()).Format(layout))
	}
	return latest.UnixMilli(), cause, true
}

// after returns the moment up to which a loop has done its duty.
func (l Loop) after(last int64, now time.Time) time.Time {
	if l.Orders.Since <= now.Add(Trusted).UnixMilli() {
		last = max(last, l.Orders.Since)
	}
	return time.UnixMilli(last)
}

// latestOf looks back ever further from now, since years of minutes may lie between the two.
func latestOf(all times, first, now time.Time) time.Time {
	latest := first
	for span := time.Minute; now.Add(-span).After(first); span *= 2 {
		if found := all.after(now.Add(-span)); !found.IsZero() && !found.After(now) {
			latest = found
			break
		}
	}
	for next := all.after(latest); !next.IsZero() && !next.After(now); next = all.after(next) {
		latest = next
	}
	return latest
}

// Next returns the times at which a loop will fire, as many as asked for, if a time is what sets it off.
func Next(l Loop, last int64, now time.Time, count int) []time.Time {
	next := []time.Time{}
	times := l.Orders.timesOf(now.Location())
	if times == nil || !l.Enabled {
		return next
	}
	if _, _, overdue := Due(l, last, now, nil); overdue {
		next = append(next, now)
	}
	moment := l.after(max(last, now.UnixMilli()), now)
	for len(next) < count {
		if moment = times.after(moment); moment.IsZero() {
			break
		}
		next = append(next, moment.In(now.Location()))
	}
	return next
}
