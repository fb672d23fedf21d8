package library

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

var timeFilters = []definition{
	{"strftime", `string_format, second=null, utc=false`, strftime},
	{"to_datetime", `string, format="%Y-%m-%d %H:%M:%S"`, toDatetime},
}

func strftime(c *call) any {
	var at time.Time
	if c.Args[1] == nil {
		at = outside.Time(c.Context, c.lib.Now)
	} else if seconds, ok := parseFloat(c.Args[1]); ok && math.Abs(seconds) < 1e16 {
		at = time.Unix(int64(math.Floor(seconds)), 0)
	} else {
		return c.failf("second must be a number of seconds since 1970")
	}
	if at = at.Local(); c.flag(2) {
		at = at.In(time.FixedZone("GMT", 0))
	}
	// This is the strftime of Python's time module, which has no %f.
	layout := strings.NewReplacer("%%", "%%", "%f", "%%f").Replace(c.text(0))
	return value.Time{At: at, Zoned: true}.Strftime(layout)
}

const (
	monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"
	monthAbbrs = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	dayNames   = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
	dayAbbrs   = "mon|tue|wed|thu|fri|sat|sun"
)

// timeField returns the pattern of a strptime directive. Longer forms come
// first, so that "%H%M" reads "130" as 13:00.
func timeField(directive byte) string {
	switch directive {
	case 'Y':
		return `\d{4}`
	case 'y':
		return `\d\d`
	case 'm':
		return `1[0-2]|0?[1-9]`
	case 'I', 'l':
		return `1[0-2]|[0 ]?[1-9]`
	case 'd', 'e':
		return `3[01]|[12]\d|[0 ]?[1-9]`
	case 'j':
		return `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`
	case 'H', 'k':
		return `2[0-3]|[01 ]?\d`
	case 'M':
		return `[0-5]?\d`
	case 'S':
		return `6[01]|[0-5]?\d`
	case 'U', 'W':
		return `5[0-3]|[0-4]?\d`
	case 'z':
		return `[-+]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)`
	case 'Z':
		summer, _ := time.Date(2020, 7, 1, 0, 0, 0, 0, time.Local).Zone()
		winter, _ := time.Date(2020, 1, 1, 0, 0, 0, 0, time.Local).Zone()
		return "utc|gmt|" + pyregexp.Escape(summer) + "|" + pyregexp.Escape(winter)
	}
	return map[byte]string{
		'f': `\d{1,6}`, 'p': `am|pm`, 'w': `[0-6]`, 'u': `[1-7]`,
		'B': monthNames, 'b': monthAbbrs, 'h': monthAbbrs, 'A': dayNames, 'a': dayAbbrs,
	}[directive]
}

// timePattern turns a strptime format into a pattern with a group for each directive.
func timePattern(layout string) (pattern string, directives []byte, err error) {
	layout = strings.NewReplacer("%%", "%%", "%c", "%a %b %d %H:%M:%S %Y", "%x", "%m/%d/%y", "%D", "%m/%d/%y", "%F", "%Y-%m-%d",
		"%X", "%H:%M:%S", "%T", "%H:%M:%S", "%R", "%H:%M", "%r", "%I:%M:%S %p").Replace(layout)
	var b strings.Builder
	for layout != "" {
		switch rest := strings.TrimLeftFunc(layout, pystr.IsSpace); {
		case rest != layout:
			b.WriteString(`\s+`)
			layout = rest
		case strings.HasPrefix(layout, "%%"):
			b.WriteByte('%')
			layout = layout[2:]
		case layout[0] != '%':
			b.WriteString(pyregexp.Escape(layout[:1]))
			layout = layout[1:]
		default:
			if rest = strings.TrimLeft(layout[1:], "-_0^#"); rest == "" || timeField(rest[0]) == "" {
				return "", nil, problem.New("the format has the unsupported directive %%%.1s", rest)
			}
			b.WriteString("(" + timeField(rest[0]) + ")")
			directives, layout = append(directives, rest[0]), rest[1:]
		}
	}
	return b.String(), directives, nil
}

func toDatetime(c *call) any {
	text, layout := c.text(0), c.text(1)
	pattern, directives, err := timePattern(layout)
	if err != nil {
		return c.fail(err)
	}
	re, err := pyregexp.Compile(pattern, pyregexp.IgnoreCase|pyregexp.ASCII)
	if err != nil {
		return c.fail(err)
	}
	m, err := re.FullMatch(text)
	if c.fail(err); m == nil {
		return c.fail(problem.New("%q does not match the format %q", text, layout).Fix("give the format, as in to_datetime('%%Y-%%m-%%d')"))
	}
	f := timeFields{year: 1900, month: 1, day: 1, weekday: -1, week: -1}
	for i, directive := range directives {
		field, _ := m.Group(i + 1)
		f.set(directive, strings.ToLower(strings.TrimSpace(field)))
	}
	t, ok := f.time()
	if !ok {
		return c.failf("%q is not a time that exists", text)
	}
	return t
}

// timeFields are what strptime has read.
type timeFields struct {
	year, month, day, yearDay    int
	week, weekday, firstWeekday  int // days count from Sunday; -1 if not given
	hour, minute, second, micros int
	twelveHour, afternoon        bool
	zone                         *time.Location
}

func (f *timeFields) set(directive byte, text string) {
	n, _ := strconv.Atoi(text)
	position := func(abbrs string) int { return slices.Index(strings.Split(abbrs, "|"), text[:3]) + 1 }
	switch directive {
	case 'Y':
		f.year = n
	case 'y':
		f.year = 1969 + (n+31)%100
	case 'm':
		f.month = n
	case 'B', 'b', 'h':
		f.month = position(monthAbbrs)
	case 'd', 'e':
		f.day = n
	case 'j':
		f.yearDay = n
	case 'U', 'W':
		f.week, f.firstWeekday = n, strings.IndexByte("UW", directive)
	case 'A', 'a':
		f.weekday = position(dayAbbrs) % 7
	case 'w', 'u':
		f.weekday = n % 7
	case 'H', 'k', 'I', 'l':
		f.hour, f.twelveHour = n, directive == 'I' || directive == 'l'
	case 'p':
		f.afternoon = text == "pm"
	case 'M':
		f.minute = n
	case 'S':
		f.second = n
	case 'f':
		f.micros, _ = strconv.Atoi((text + "00000")[:6])
	case 'z':
		hhmmss, _ := strconv.Atoi((strings.ReplaceAll(text, ":", "") + "00")[:min(7, len(text)+2)])
		f.zone = time.FixedZone("", hhmmss/10000*3600+hhmmss/100%100*60+hhmmss%100)
	}
}

func (f *timeFields) time() (t value.Time, ok bool) {
	if f.twelveHour {
		if f.hour %= 12; f.afternoon {
			f.hour += 12
		}
	}
	counted := f.yearDay > 0 || f.week >= 0 && f.weekday >= 0
	if f.yearDay > 0 {
		f.month, f.day = 1, f.yearDay
	} else if counted {
		newYear := (int(time.Date(f.year, 1, 1, 0, 0, 0, 0, time.UTC).Weekday()) - f.firstWeekday + 7) % 7
		if f.week > 0 && newYear == 0 {
			f.week-- // the year has no week 0
		}
		f.month, f.day = 1, 1-newYear+7*f.week+(f.weekday-f.firstWeekday+7)%7
	}
	if t.Zoned = f.zone != nil; !t.Zoned {
		f.zone = time.UTC
	}
	t.At = time.Date(f.year, time.Month(f.month), f.day, f.hour, f.minute, f.second, f.micros*1000, f.zone)
	return t, f.year > 0 && f.second < 60 && (counted || t.At.Day() == f.day)
}
