package lang

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/value"
)

// This file holds Python's class methods of dates, which templates reach through any
// date, as in now().fromtimestamp(0), and the time zones that those take.

// maker returns a method that makes a new value of its receiver's type.
func maker(build func(c *Call) (value.Time, error), params ...Param) *Func {
	return raw(method(func(c *Call) (any, error) {
		t, err := build(c)
		if year := t.At.Year(); err == nil && (year < 1 || year > 9999) {
			err = errNoSuchTime
		}
		model, _ := c.Args[0].(value.Time)
		return like(model, t), err
	}, params...))
}

// like cuts a datetime down to the type of model.
func like(model, t value.Time) value.Time {
	switch {
	case model.DateOnly:
		return datePart(t)
	case model.TimeOnly:
		return clockPart(t)
	}
	return t
}

// instant reads an argument that is seconds since 1970.
func (c *Call) instant(i int) time.Time {
	seconds, ok := value.Number(c.Args[i])
	if !ok {
		seconds = argumentAs[float64](c, c.Args[i], "a number")
	}
	const beyond = 1e12 // past the year 9999, which maker refuses
	if math.IsNaN(seconds) || math.Abs(seconds) > beyond {
		seconds = beyond
	}
	whole, part := math.Modf(seconds)
	return time.Unix(int64(whole), int64(math.RoundToEven(part*1e6))*1000)
}

func fromOrdinal(c *Call) (value.Time, error) {
	const beyond = 4_000_000
	return value.Time{At: time.Time{}.AddDate(0, 0, min(max(c.integer(1), 0), beyond)-1)}, nil
}

func fromCalendar(c *Call) (value.Time, error) {
	year, week, day := c.integer(1), c.integer(2), c.integer(3)
	t := value.Time{At: time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC)} // always in the first week
	t.At = t.At.AddDate(0, 0, 7*(week-1)+day-1-weekday(t))
	if y, w := t.At.ISOWeek(); y != year || w != week || day < 1 || day > 7 {
		return t, errNoSuchTime
	}
	return t, nil
}

func combine(c *Call) (value.Time, error) {
	date, clock := argumentAs[value.Time](c, c.Args[1], "a date"), argumentAs[value.Time](c, c.Args[2], "a time")
	if date.TimeOnly || !clock.TimeOnly {
		return date, fmt.Errorf("expected a date and a time, got %s and %s", value.TypeName(date), value.TypeName(clock))
	}
	return value.Time{At: onDay(clock.At, date.At.Year(), date.At.Month(), date.At.Day()), Zoned: clock.Zoned}, nil
}

var isoPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(?:(Z)|([-+])(\d\d)(?::?(\d\d))?)?)?$`)
})

func fromISO(c *Call) (value.Time, error) {
	model, _ := c.Args[0].(value.Time)
	text := c.text(1)
	if model.TimeOnly {
		text = "1900-01-01T" + strings.TrimPrefix(text, "T")
	}
	m := isoPattern().FindStringSubmatch(text)
	if m == nil || model.DateOnly && m[4] != "" {
		return model, fmt.Errorf("%q is not a %s in ISO 8601", c.text(1), value.TypeName(model))
	}
	m[7] = (m[7] + "000000")[:6]
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // a part that was left out is 0
		return n
	}
	var f [len(timeFields)]int
	for i := range f {
		f[i] = number(i + 1)
	}
	t, location := value.Time{Zoned: m[8]+m[9] != ""}, time.UTC
	if offset := number(10)*3600 + number(11)*60; m[9] == "-" {
		location = time.FixedZone("", -offset)
	} else if t.Zoned {
		location = time.FixedZone("", offset)
	}
	if t.At = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, location); fieldsOf(t.At) != f || number(10) > 23 {
		return t, errNoSuchTime
	}
	return t, nil
}

// A zone is a datetime's tzinfo: always a fixed offset, as in Python. It prints as its name.
type zone struct {
	name   string
	offset int // seconds east of UTC
}

func zoneOf(t value.Time) *zone {
	_, offset := t.At.Zone()
	return &zone{t.Strftime("%Z"), offset}
}

// zone reads an argument that is a tzinfo, or else None.
func (c *Call) zone(i int) *zone {
	if c.Args[i] == nil {
		return nil
	}
	return argumentAs[*zone](c, c.Args[i], "another datetime's tzinfo")
}

// inZone gives an instant as a zone's clock shows it, or without one as the local clock does.
func inZone(at time.Time, z *zone) value.Time {
	if z == nil {
		return naive(at.Local())
	}
	return value.Time{At: at.In(z.location()).Truncate(time.Microsecond), Zoned: true}
}

func (z *zone) location() *time.Location { return time.FixedZone(z.name, z.offset) }
func (z *zone) delta() value.Delta       { return value.Delta(z.offset) * 1e6 }
func (*zone) TypeName() string           { return "timezone" }

func (z *zone) attribute(_ *run, name string) (any, bool, error) {
	if name == "utc" {
		return &zone{name: "UTC"}, true, nil
	}
	answer, ok := map[string]any{"utcoffset": z.delta(), "tzname": z.name, "dst": nil}[name]
	return &function{name: name, Func: define(func(*Call) (any, error) { return answer, nil }, required("datetime"))}, ok, nil
}
