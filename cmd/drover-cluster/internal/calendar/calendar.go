// Package calendar says when a cron line is due, to a worker and to Temporal alike. Call [Parse].
//
// A line means what it does in a crontab. Temporal's own reading of one differs: it wants both the day of
// the month and the day of the week to match, skips a time that the clocks jump over, and may take one
// twice when they go back. So Temporal is given the times as a [Calendar.Spec], and never the line.
package calendar

import (
	"strings"
	"time"
	_ "time/tzdata" // for a worker that has no zone files

	"github.com/robfig/cron"
	schedulepb "go.temporal.io/api/schedule/v1"

	"github.com/drover-run/drover/internal/problem"
)

// A Calendar is a set of times, on whole minutes of a zone's clocks.
type Calendar struct {
	fields *cron.SpecSchedule // each has a bit for each value
	zone   *time.Location
}

const (
	star      = 1 << 63 // the parser's mark on a field that has *
	everyHour = 1<<24 - 1
	// foresight is how many years of a zone's jumps Temporal is told of.
	foresight = 10
)

// Zone returns the time zone of an IANA name.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || strings.HasPrefix(strings.ToLower(name), "local") { // each machine has its own
		return nil, problem.New("%q is no time zone", name).Fix(`give one such as "UTC" or "Europe/Berlin", with its capitals`)
	}
	return zone, nil
}

// Parse reads five fields, or a word such as @daily.
func Parse(line string, zone *time.Location) (*Calendar, error) {
	const form = `give minute, hour, day of the month, month and day of the week (0 to 6, or sun to sat), as in "30 2 * * mon-fri"`
	parsed, err := cron.ParseStandard(strings.ToLower(strings.TrimSpace(line)))
	if err != nil {
		return nil, problem.New("%q is no cron line: %s", line, strings.ToLower(err.Error())).Fix(form)
	}
	fields, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, problem.New("@every is not supported").Fix(form)
	}
	leapYear := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	if min(fields.Minute, fields.Hour, fields.Dom, fields.Dow) == 0 || fields.Next(leapYear).IsZero() {
		return nil, problem.New("%q is never due", line).Fix(form)
	}
	return &Calendar{fields, zone}, nil
}

// Due reports whether t is one of the times. Those that the clocks jump over are due as they land.
func (c *Calendar) Due(t time.Time) bool {
	t = t.In(c.zone)
	return c.shows(t) || c.makesUp(t)
}

// Earlier returns when the clocks showed t's time before they went back, if that was the same occasion.
// For a line that is due in every hour, it was not.
func (c *Calendar) Earlier(t time.Time) (time.Time, bool) {
	change, _ := t.In(c.zone).ZoneBounds()
	earlier := t.Add(c.jump(change))
	return earlier, !c.hourly() && earlier.Before(change)
}

// Spec returns the times for Temporal, with the zone's jumps in the years from now.
func (c *Calendar) Spec(now time.Time) *schedulepb.ScheduleSpec {
	f := c.fields
	spec := &schedulepb.ScheduleSpec{TimezoneName: c.zone.String()}
	add := func(minute, hour, dom, month, dow uint64, year ...*schedulepb.Range) {
		spec.StructuredCalendar = append(spec.StructuredCalendar, &schedulepb.StructuredCalendarSpec{
			Second: ranges(1, 0, 0), Minute: ranges(minute, 0, 59), Hour: ranges(hour, 0, 23),
			DayOfMonth: ranges(dom, 1, 31), Month: ranges(month, 1, 12), DayOfWeek: ranges(dow, 0, 6), Year: year,
		})
	}
	const all = ^uint64(0)
	if c.eitherDay() {
		add(f.Minute, f.Hour, f.Dom, f.Month, all)
		add(f.Minute, f.Hour, all, f.Month, f.Dow)
	} else {
		add(f.Minute, f.Hour, f.Dom, f.Month, f.Dow)
	}
	// Going from bound to bound would stall on the last day of a leap year, where ZoneBounds ends a day early.
	first := time.Date(now.UTC().Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	for day := first; day.Year() <= first.Year()+foresight; day = day.AddDate(0, 0, 1) {
		if t, _ := day.In(c.zone).ZoneBounds(); day.Sub(t) < 24*time.Hour && c.makesUp(t) {
			year := int32(t.Year())
			add(1<<t.Minute(), 1<<t.Hour(), 1<<t.Day(), 1<<t.Month(), all, &schedulepb.Range{Start: year, End: year, Step: 1})
		}
	}
	return spec
}

// shows reports whether the line matches t, as read in t's own zone.
func (c *Calendar) shows(t time.Time) bool {
	f := c.fields
	dom, dow := has(f.Dom, t.Day()), has(f.Dow, int(t.Weekday()))
	return t.Second() == 0 && t.Nanosecond() == 0 && has(f.Minute, t.Minute()) && has(f.Hour, t.Hour()) &&
		has(f.Month, int(t.Month())) && (dom && dow || c.eitherDay() && (dom || dow))
}

// makesUp reports whether the clocks, to land at t, have jumped over a time of the line.
func (c *Calendar) makesUp(t time.Time) bool {
	_, offset := t.Zone()
	clock := t.In(time.FixedZone("", offset))
	for skipped := c.jump(t); skipped > 0 && !c.hourly(); skipped -= time.Minute {
		if c.shows(clock.Add(-skipped)) {
			return true
		}
	}
	return false
}

// jump returns how far the clocks go forward at t.
func (c *Calendar) jump(t time.Time) time.Duration {
	_, before := t.Add(-time.Nanosecond).In(c.zone).Zone()
	_, after := t.In(c.zone).Zone()
	return time.Duration(after-before) * time.Second
}

func (c *Calendar) hourly() bool    { return c.fields.Hour&everyHour == everyHour }
func (c *Calendar) eitherDay() bool { return (c.fields.Dom|c.fields.Dow)&star == 0 }

func has(field uint64, n int) bool { return field&(1<<n) != 0 }

func ranges(field uint64, low, high int32) (runs []*schedulepb.Range) {
	for n := low; n <= high; n++ {
		switch last := len(runs) - 1; {
		case !has(field, int(n)):
		case last >= 0 && runs[last].End == n-1:
			runs[last].End = n
		default:
			runs = append(runs, &schedulepb.Range{Start: n, End: n, Step: 1})
		}
	}
	return runs
}
