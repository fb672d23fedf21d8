package lang

import (
	"errors"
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

func timeMethods() map[string]*Func {
	var fields []Param
	for _, name := range timeFields {
		fields = append(fields, optional(name, nil))
	}
	return map[string]*Func{
		"strftime":   timely(func(c *Call, t value.Time) any { return t.Strftime(c.text(1)) }, required("format")),
		"ctime":      timely(func(_ *Call, t value.Time) any { return t.Strftime("%c") }),
		"isoformat":  method(isoFormat, optional("sep", "T"), optional("timespec", "auto")),
		"timestamp":  timely(func(_ *Call, t value.Time) any { return float64(t.Instant().UnixMicro()) / 1e6 }),
		"weekday":    timely(func(_ *Call, t value.Time) any { return weekday(t) }),
		"isoweekday": timely(func(_ *Call, t value.Time) any { return weekday(t) + 1 }),
		"isocalendar": timely(func(_ *Call, t value.Time) any {
			year, week := t.At.ISOWeek()
			return value.Tuple{year, week, weekday(t) + 1}
		}),
		"date": timely(func(_ *Call, t value.Time) any {
			return value.Time{At: time.Date(t.At.Year(), t.At.Month(), t.At.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
		}),
		"toordinal": timely(func(_ *Call, t value.Time) any {
			const day = 24 * 60 * 60
			return int(naive(t.At).At.Unix()-time.Time{}.Unix())/day + 1
		}),
		"astimezone": timely(func(_ *Call, t value.Time) any { return value.Time{At: t.Instant().Local(), Zoned: true} }),
		"replace":    method(replaceFields, append(fields, optional("tzinfo", noDefault{}))...),
	}
}

// weekday counts from 0 on Monday.
func weekday(t value.Time) int { return (int(t.At.Weekday()) + 6) % 7 }

func isoFormat(c *Call) (any, error) {
	t, _ := c.Args[0].(value.Time)
	if c.text(2) == "auto" || t.DateOnly {
		return t.ISO(c.text(1)), nil
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[c.text(2)]
	if !ok {
		return nil, errors.New("unknown timespec value")
	}
	return t.At.Format(time.DateOnly) + c.text(1) + t.At.Format(layout) + t.Strftime("%:z"), nil
}

func replaceFields(c *Call) (any, error) {
	t, _ := c.Args[0].(value.Time)
	switch c.Args[len(timeFields)+1] {
	case noDefault{}:
	case nil:
		t.At, t.Zoned = naive(t.At).At, false
	default:
		return nil, errors.New("tzinfo can only be set to None")
	}
	f := fieldsOf(t.At)
	for i := range f {
		if c.Args[i+1] != nil {
			f[i] = c.integer(i + 1)
		}
	}
	t.At = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, t.At.Location())
	if fieldsOf(t.At) != f || f[0] < 1 || f[0] > 9999 || t.DateOnly && f[3]+f[4]+f[5]+f[6] != 0 {
		return nil, errors.New("there is no such date or time")
	}
	return t, nil
}

func deltaMethods() map[string]*Func {
	return map[string]*Func{"total_seconds": method(func(c *Call) (any, error) {
		d, _ := c.Args[0].(value.Delta)
		return float64(d) / 1e6, nil
	})}
}

// timeProperty reads a field of a datetime or a timedelta.
func timeProperty(v any, name string) (any, bool) {
	switch v := v.(type) {
	case value.Time:
		for i, n := range fieldsOf(v.At) {
			if timeFields[i] == name && (i < 3 || !v.DateOnly) {
				return n, true
			}
		}
	case value.Delta:
		n, ok := map[string]int{"days": v.Days(), "seconds": v.Seconds(), "microseconds": v.Microseconds()}[name]
		return n, ok
	}
	return nil, false
}
