package lang

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/drover-run/drover/internal/value"
)

// timely makes a method of a date or a datetime.
func timely(f func(c *Call, t value.Time) any, params ...Param) *Func {
	return method(func(c *Call) (any, error) {
		t, _ := c.Args[0].(value.Time)
		return f(c, t), nil
	}, params...)
}

// timeFields are the parts of a datetime, from the largest.
var timeFields = [...]string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

func fieldsOf(t time.Time) [len(timeFields)]int {
	return [...]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

// timeMethods returns the methods of a date, a time and a datetime.
func timeMethods() (date, clock, both map[string]*Func) {
	var fields []Param
	for _, name := range timeFields {
		fields = append(fields, optional(name, nil))
	}
	shared := map[string]*Func{
		"strftime":      timely(func(c *Call, t value.Time) any { return t.Strftime(c.text(1)) }, required("format")),
		"isoformat":     method(isoFormat, optional("sep", "T"), optional("timespec", "auto")),
		"replace":       raw(method(replaceFields, append(fields, optional("tzinfo", noDefault{}))...)),
		"fromisoformat": maker(fromISO, required("text")),
	}
	date, clock = dateMethods(), clockMethods()
	both = datetimeMethods()
	for _, table := range []map[string]*Func{shared, date, clock} {
		maps.Copy(both, table)
	}
	maps.Copy(date, shared)
	maps.Copy(clock, shared)
	clock["isoformat"] = method(func(c *Call) (any, error) { return iso(c.Args[0], "", c.text(1)) }, optional("timespec", "auto"))
	clock["replace"] = raw(method(func(c *Call) (any, error) {
		c.Args = slices.Insert(slices.Clone(c.Args), 1, nil, nil, nil)
		return replaceFields(c)
	}, append(slices.Clone(fields[3:]), optional("tzinfo", noDefault{}))...))
	return date, clock, both
}

func dateMethods() map[string]*Func {
	return map[string]*Func{
		"ctime":      timely(func(_ *Call, t value.Time) any { return t.Strftime("%c") }),
		"weekday":    timely(func(_ *Call, t value.Time) any { return weekday(t) }),
		"isoweekday": timely(func(_ *Call, t value.Time) any { return weekday(t) + 1 }),
		"timetuple":  timely(func(_ *Call, t value.Time) any { return timeTuple(t, -1) }),
		"isocalendar": timely(func(_ *Call, t value.Time) any {
			year, week := t.At.ISOWeek()
			return value.Tuple{year, week, weekday(t) + 1}
		}),
		"toordinal": timely(func(_ *Call, t value.Time) any {
			const day = 24 * 60 * 60
			return int(naive(t.At).At.Unix()-time.Time{}.Unix())/day + 1
		}),
		"today":           maker(func(c *Call) (value.Time, error) { return naive(c.now().Local()), nil }),
		"fromordinal":     maker(fromOrdinal, required("ordinal")),
		"fromisocalendar": maker(fromCalendar, required("year"), required("week"), required("day")),
		"fromtimestamp": maker(func(c *Call) (value.Time, error) {
			return inZone(c.instant(1), c.zone(2)), nil
		}, required("timestamp"), optional("tz", nil)),
	}
}

func clockMethods() map[string]*Func {
	ofZone := func(read func(z *zone) any) *Func {
		return timely(func(_ *Call, t value.Time) any {
			if !t.Zoned {
				return nil
			}
			return read(zoneOf(t))
		})
	}
	return map[string]*Func{
		"utcoffset": ofZone(func(z *zone) any { return z.delta() }),
		"tzname":    ofZone(func(z *zone) any { return z.name }),
		"dst":       ofZone(func(*zone) any { return nil }),
	}
}

func datetimeMethods() map[string]*Func {
	return map[string]*Func{
		"timestamp": timely(func(_ *Call, t value.Time) any { return float64(t.Instant().UnixMicro()) / 1e6 }),
		"date":      timely(func(_ *Call, t value.Time) any { return datePart(t) }),
		"time":      timely(func(_ *Call, t value.Time) any { return clockPart(naive(t.At)) }),
		"timetz":    timely(func(_ *Call, t value.Time) any { return clockPart(t) }),
		"utctimetuple": timely(func(_ *Call, t value.Time) any {
			return timeTuple(value.Time{At: t.At.UTC()}, 0)
		}),
		"astimezone": raw(timely(func(c *Call, t value.Time) any {
			return inZone(t.Instant(), cmp.Or(c.zone(1), zoneOf(value.Time{At: t.Instant().Local(), Zoned: true})))
		}, optional("tz", nil))),
		"now":              maker(func(c *Call) (value.Time, error) { return inZone(c.now(), c.zone(1)), nil }, optional("tz", nil)),
		"utcnow":           maker(func(c *Call) (value.Time, error) { return naive(c.now().UTC()), nil }),
		"utcfromtimestamp": maker(func(c *Call) (value.Time, error) { return naive(c.instant(1).UTC()), nil }, required("timestamp")),
		"combine":          maker(combine, required("date"), required("time")),
		"strptime": method(func(c *Call) (any, error) {
			return c.Apply(Filter, "ansible.builtin.to_datetime", []any{c.text(1), c.text(2)}, value.Dict{})
		}, required("text"), required("format")),
	}
}

func datePart(t value.Time) value.Time {
	return value.Time{At: time.Date(t.At.Year(), t.At.Month(), t.At.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
}

func clockPart(t value.Time) value.Time {
	return value.Time{At: onDay(t.At, 1900, 1, 1), TimeOnly: true, Zoned: t.Zoned}
}

// onDay moves what a clock shows to another day.
func onDay(at time.Time, year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), at.Location())
}

func timeTuple(t value.Time, summer int) value.Tuple {
	f := fieldsOf(t.At)
	return value.Tuple{f[0], f[1], f[2], f[3], f[4], f[5], weekday(t), t.At.YearDay(), summer}
}

// weekday counts from 0 on Monday.
func weekday(t value.Time) int { return (int(t.At.Weekday()) + 6) % 7 }

func isoFormat(c *Call) (any, error) { return iso(c.Args[0], c.text(1), c.text(2)) }

func iso(v any, separator, precision string) (any, error) {
	t, _ := v.(value.Time)
	if precision == "auto" || t.DateOnly {
		return t.ISO(separator), nil
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[precision]
	if !ok {
		return nil, errors.New("unknown timespec value")
	}
	clock := t.At.Format(layout) + t.Strftime("%:z")
	if t.TimeOnly {
		return clock, nil
	}
	return t.At.Format(time.DateOnly) + separator + clock, nil
}

func replaceFields(c *Call) (any, error) {
	t, _ := c.Args[0].(value.Time)
	f, location := fieldsOf(t.At), t.At.Location()
	if last := len(timeFields) + 1; c.Args[last] != (noDefault{}) {
		location, t.Zoned = time.UTC, false
		if z := c.zone(last); z != nil {
			location, t.Zoned = z.location(), true
		}
	}
	for i := range f {
		if c.Args[i+1] != nil {
			f[i] = c.integer(i + 1)
		}
	}
	t.At = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, location)
	if fieldsOf(t.At) != f || f[0] < 1 || f[0] > 9999 || t.DateOnly && f[3]+f[4]+f[5]+f[6] != 0 {
		return nil, errNoSuchTime
	}
	return t, nil
}

var errNoSuchTime = errors.New("there is no such date or time")

func deltaMethods() map[string]*Func {
	return map[string]*Func{"total_seconds": method(func(c *Call) (any, error) {
		d, _ := c.Args[0].(value.Delta)
		return float64(d) / 1e6, nil
	})}
}

// timeProperty reads a field of a date, a time, a datetime or a timedelta.
func timeProperty(v any, name string) (any, bool) {
	switch v := v.(type) {
	case value.Time:
		if i := slices.Index(timeFields[:], name); i >= 0 {
			return fieldsOf(v.At)[i], i < 3 && !v.TimeOnly || i >= 3 && !v.DateOnly
		}
		return otherProperty(v, name)
	case value.Delta:
		if name == "resolution" {
			return value.Delta(1), true
		}
		n, ok := map[string]int{"days": v.Days(), "seconds": v.Seconds(), "microseconds": v.Microseconds()}[name]
		return n, ok
	}
	return nil, false
}

func otherProperty(t value.Time, name string) (any, bool) {
	switch {
	case name == "min":
		return like(t, value.Time{}), true
	case name == "max":
		return like(t, value.Time{At: time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)}), true
	case name == "resolution" && t.DateOnly:
		return value.Delta((24 * time.Hour).Microseconds()), true
	case name == "resolution":
		return value.Delta(1), true
	case name == "tzinfo" && t.Zoned:
		return zoneOf(t), true
	case name == "fold":
		return 0, !t.DateOnly
	}
	return nil, name == "tzinfo" && !t.DateOnly
}
