package loop

import (
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"loopagent/backend/base/phrase"
)

// Trigger is one of three things: a cron time, an interval, or a change of files.
type Trigger struct {
	Cron string `json:"cron,omitempty"`
	// Every is in seconds.
	Every    int64    `json:"every,omitempty"`
	OnChange []string `json:"onChange,omitempty"`
}

const longestInterval = 366 * 24 * time.Hour

// Check says why a trigger could never fire.
func (t Trigger) Check(now time.Time) error {
	given := 0
	for _, set := range []bool{t.Cron != "", t.Every != 0, len(t.OnChange) > 0} {
		if set {
			given++
		}
	}
	switch {
	case given != 1:
		return phrase.Errorf("loop.trigger", "a loop has one trigger: a cron time, an interval, or a change of files")
	case t.Every < 0 || t.Every > int64(longestInterval.Seconds()):
		return phrase.Errorf("loop.interval", "an interval is from a second to a year")
	case t.Cron == "":
		return nil
	}
	times, err := parseCron(t.Cron, now.Location())
	if err != nil {
		return phrase.Errorf("loop.cron", "%q is no cron time (%w); write minute, hour, day, month and weekday, such as \"0 3 * * 1-5\"", t.Cron, err)
	}
	if times.after(now).IsZero() {
		return phrase.Errorf("loop.never", "the cron time %q never comes", t.Cron)
	}
	return nil
}

// times are those at which a trigger fires.
type times interface {
	// after returns the first one that is later than a moment, or the zero time.
	after(time.Time) time.Time
}

// timesOf is nil for a trigger that has none.
func (o Orders) timesOf(zone *time.Location) times {
	if o.Trigger.Every > 0 {
		return interval{time.UnixMilli(o.Since), time.Duration(o.Trigger.Every) * time.Second}
	}
	if parsed, err := parseCron(o.Trigger.Cron, zone); err == nil {
		return parsed
	}
	return nil
}

// interval counts from a fixed start, so that no restart of the program puts it off.
type interval struct {
	start time.Time
	every time.Duration
}

func (i interval) after(moment time.Time) time.Time {
	past := (moment.Sub(i.start)%i.every + i.every) % i.every
	return moment.Add(i.every - past)
}

// wallClock reads a cron time off the wall, so that each comes once whatever daylight saving does.
type wallClock struct {
	schedule *cron.SpecSchedule
	zone     *time.Location
}

// sunday finds the weekday 7, which cron takes and the parser does not.
var sunday, toSunday = regexp.MustCompile(`(^|,)7(,|$)`), regexp.MustCompile(`-7(,|$)`)

func parseCron(text string, zone *time.Location) (wallClock, error) {
	fields := strings.Fields(text)
	if len(fields) == 0 || (len(fields) == 1 && strings.Contains(text, "=")) || strings.Contains(text, "@every") {
		return wallClock{}, phrase.Errorf("loop.noTimes", "it names no times of day")
	}
	last := &fields[len(fields)-1]
	*last = toSunday.ReplaceAllString(sunday.ReplaceAllString(*last, "${1}0$2"), "-6,0$1")
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	schedule, _ := parsed.(*cron.SpecSchedule)
	if err != nil {
		return wallClock{}, err
	}
	if schedule.Location != time.Local {
		zone = schedule.Location
	}
	schedule.Location = time.UTC
	return wallClock{schedule, zone}, nil
}

func (c wallClock) after(moment time.Time) time.Time {
	const longestShift = 3 * time.Hour
	for wall := onWall(moment.Add(-longestShift).In(c.zone), time.UTC); ; {
		if wall = c.schedule.Next(wall); wall.IsZero() {
			return wall
		}
		if next := c.instant(wall); next.After(moment) {
			return next
		}
	}
}

// instant gives a time that the clocks skip the moment at which they do.
func (c wallClock) instant(wall time.Time) time.Time {
	at := onWall(wall, c.zone)
	start, end := at.ZoneBounds()
	switch shown := onWall(at, time.UTC); {
	case shown.Before(wall):
		return end
	case shown.After(wall):
		return start
	default:
		return at
	}
}

// onWall returns the moment at which the clocks of a zone show what t shows.
func onWall(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
