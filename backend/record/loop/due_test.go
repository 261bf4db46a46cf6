package loop_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"loopagent/backend/base/filetest"
	"loopagent/backend/record/loop"
)

// fired plays a program that looks at each of some times, and returns the times for which it fires.
func fired(t *testing.T, zone string, trigger loop.Trigger, made string, looks []string) string {
	where, err := time.LoadLocation(zone)
	filetest.Must(t, err)
	const layout = "2006-01-02T15:04-07"
	at := func(text string) time.Time {
		parsed, err := time.Parse(layout, text)
		filetest.Must(t, err)
		return parsed.In(where)
	}
	filetest.Must(t, trigger.Check(at(made)))
	l := loop.Loop{Enabled: true, Orders: loop.Orders{Trigger: trigger, Since: at(made).UnixMilli()}}
	var dues []int64
	var shown []string
	for _, look := range looks {
		from, to, _ := strings.Cut(look+"..", "..")
		if to = strings.TrimSuffix(to, ".."); to == "" {
			to = from
		}
		for now := at(from); !now.After(at(to)); now = now.Add(time.Minute) {
			var last int64
			for _, due := range dues {
				if due <= now.Add(loop.Trusted).UnixMilli() {
					last = max(last, due)
				}
			}
			if due, _, ok := loop.Due(l, last, now, nil); ok {
				dues, shown = append(dues, due), append(shown, time.UnixMilli(due).In(where).Format(layout))
			}
		}
	}
	return strings.Join(shown, " ")
}

func TestEachTimeFiresOnceWhateverTheClockDoes(t *testing.T) {
	const newYork, berlin = "America/New_York", "Europe/Berlin"
	cron := func(text string) loop.Trigger { return loop.Trigger{Cron: text} }
	for _, c := range []struct {
		name, zone        string
		trigger           loop.Trigger
		made, looks, want string
	}{
		{"not before its time", "UTC", cron("0 3 * * *"), "2026-01-01T03:00+00", "2026-01-01T03:00+00..2026-01-02T03:05+00", "2026-01-02T03:00+00"},
		{"a night's sleep", "UTC", cron("*/5 * * * *"), "2026-01-01T22:00+00", "2026-01-02T08:03+00..2026-01-02T08:05+00", "2026-01-02T08:00+00 2026-01-02T08:05+00"},
		{"years of sleep", "UTC", cron("* * * * *"), "2001-01-01T00:00+00", "2026-01-02T08:03+00 2026-01-02T08:03+00", "2026-01-02T08:03+00"},
		{"an interval outlasts restarts", "UTC", loop.Trigger{Every: 1800}, "2026-01-01T10:07+00", "2026-01-01T10:20+00 2026-01-01T10:40+00 2026-01-01T12:10+00", "2026-01-01T10:37+00 2026-01-01T12:07+00"},
		{"a time that spring skips", newYork, cron("30 2 * * *"), "2026-03-07T12:00-05", "2026-03-08T00:00-05..2026-03-09T04:00-04", "2026-03-08T03:00-04 2026-03-09T02:30-04"},
		{"the same, to the east", berlin, cron("30 2 * * *"), "2026-03-28T12:00+01", "2026-03-29T00:00+01..2026-03-29T06:00+02", "2026-03-29T03:00+02"},
		{"a time that autumn repeats", newYork, cron("30 1 * * *"), "2026-10-31T12:00-04", "2026-11-01T00:00-04..2026-11-01T04:00-05", "2026-11-01T01:30-04"},
		{"the same, to the east", berlin, cron("30 2 * * *"), "2026-10-24T12:00+02", "2026-10-25T00:00+02..2026-10-25T05:00+01", "2026-10-25T02:30+01"},
		{"an interval in autumn", newYork, loop.Trigger{Every: 3600}, "2026-11-01T00:30-04", "2026-11-01T00:30-04..2026-11-01T02:00-05", "2026-11-01T01:30-04 2026-11-01T01:30-05"},
		{"a clock set back", "UTC", cron("0 * * * *"), "2026-01-01T08:30+00", "2026-01-01T10:00+00 2026-01-01T08:45+00..2026-01-01T11:00+00", "2026-01-01T10:00+00 2026-01-01T11:00+00"},
		{"a clock that was years ahead", "UTC", cron("@daily"), "2026-01-01T08:00+00", "2036-01-01T09:00+00 2026-01-01T09:00+00 2026-01-02T00:00+00", "2036-01-01T00:00+00 2026-01-02T00:00+00"},
		{"Sunday as 7", "UTC", cron("0 9 * * 6-7"), "2026-01-01T00:00+00", "2026-01-03T10:00+00 2026-01-04T10:00+00 2026-01-05T10:00+00", "2026-01-03T09:00+00 2026-01-04T09:00+00"},
		{"a zone of its own", "UTC", cron("CRON_TZ=Asia/Tokyo 0 9 * * 7"), "2026-01-01T00:00+00", "2026-01-05T00:00+00", "2026-01-04T00:00+00"},
	} {
		if got := fired(t, c.zone, c.trigger, c.made, strings.Fields(c.looks)); got != c.want {
			t.Errorf("%s: it fired for %s, want %s", c.name, got, c.want)
		}
	}
}

func TestATriggerThatCouldNeverFireIsRefused(t *testing.T) {
	for words, trigger := range map[string]loop.Trigger{
		"one trigger": {}, "has one": {Cron: "@daily", Every: 5}, "a second to a year": {Every: -1}, "61": {Cron: "61 * * * *"},
		"never comes": {Cron: "0 0 31 2 *"}, "TZ=UTC": {Cron: "TZ=UTC"}, "@every": {Cron: "@every 1h"}, "no cron time": {Cron: " "},
	} {
		if err := trigger.Check(time.Now()); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("%+v gives %v", trigger, err)
		}
	}
}

func TestTheNextTimesBeginWithOneThatIsOverdue(t *testing.T) {
	now := time.Date(2026, 1, 2, 4, 0, 0, 0, time.UTC)
	l := loop.Loop{Enabled: true, Orders: loop.Orders{Trigger: loop.Trigger{Cron: "0 3 * * *"}, Since: now.AddDate(0, 0, -1).UnixMilli()}}
	if next := loop.Next(l, 0, now, 3); len(next) != 3 || !next[0].Equal(now) || next[2].Day() != 4 {
		t.Errorf("they are %v", next)
	}
}
