package file

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const now, preserve = "now", "preserve"

// A stamp is a file time that a task asks for.
type stamp struct {
	text, format string
	convert      *abi.Exec // only the target knows its time zone
	err          error
	time         time.Time // zero unless text is a date
}

func (t *stamp) declare(s *sdk.Spec, name string) {
	s.String(&t.text, name, "now, preserve, or a date in the target's time zone. The default is now for touch, and otherwise preserve.")
	s.String(&t.format, name+"_format", "How "+name+" is written, with the directives %Y %y %m %b %B %d %j %a %A %H %I %p %M %S %f %z %Z and %%.").Default("%Y%m%d%H%M.%S")
}

func (t *stamp) ops() []abi.Op {
	if t.text == "" || t.text == now || t.text == preserve {
		return nil
	}
	var date time.Time
	if date, t.err = parseDate(t.text, t.format); t.err != nil {
		return nil
	}
	// Not every date reads a date, but every touch does.
	t.convert = &abi.Exec{Utility: true, Scratch: true, Incidental: true, Script: "s=$(date -d '" + date.Format(time.DateTime) + `' +%s 2>/dev/null); case $s in *[0-9]) echo "$s"; exit ;; esac
f=$(mktemp) && touch -t ` + date.Format("200601021504.05") + ` "$f" && stat -c %Y "$f"; rm -f "$f"`}
	return []abi.Op{t.convert}
}

func (t *stamp) resolve() error {
	if t.convert == nil {
		return t.err
	}
	seconds, err := strconv.ParseInt(strings.TrimSpace(t.convert.Stdout), 10, 64)
	if err != nil {
		return sdk.Errorf("the target's date cannot convert %s: %s", t.text, t.convert.Stderr)
	}
	t.time = time.Unix(seconds, 0)
	return nil
}

// parseDate reads text as strptime would, and returns its fields as a UTC time.
func parseDate(text, format string) (time.Time, error) {
	fail := func(cause string) (time.Time, error) {
		return time.Time{}, sdk.Errorf("Error while obtaining timestamp for time %s using format %s: %s", text, format, cause)
	}
	const order = "YmdHMSf"
	fields := [len(order)]int{1900, 1, 1}
	rest, dayOfYear, clockHour, afternoon := text, 0, 0, 0
	for i := 0; i < len(format); i++ {
		ok, literal := false, format[i] != '%' || i+1 == len(format)
		if !literal {
			i++
		}
		switch letter := format[i]; {
		case literal && letter == ' ':
			ok = strings.HasPrefix(rest, " ") || i > 0 && format[i-1] == ' '
			rest = strings.TrimLeft(rest, " ")
		case literal || letter == '%':
			rest, ok = strings.CutPrefix(rest, format[i:i+1])
		case letter == 'b' || letter == 'B':
			fields[1], rest, ok = cutName(rest, "January February March April May June July August September October November December", letter == 'b')
		case letter == 'a' || letter == 'A':
			_, rest, ok = cutName(rest, "Monday Tuesday Wednesday Thursday Friday Saturday Sunday", letter == 'a')
		case letter == 'p':
			afternoon, rest, ok = cutName(rest, "AM PM", false)
		case letter == 'I':
			clockHour, rest, ok = cutNumber(rest, 2)
			ok = ok && clockHour >= 1 && clockHour <= 12
		case letter == 'j':
			dayOfYear, rest, ok = cutNumber(rest, 3)
			ok = ok && dayOfYear >= 1 && dayOfYear <= 366
		case letter == 'Z': // Ansible reads a zone, and then takes the target's
			_, rest, ok = cutName(rest, "UTC GMT", false)
		case letter == 'z':
			ok = strings.IndexAny(rest, "+-Z") == 0
			rest = strings.TrimLeft(rest[min(1, len(rest)):], "0123456789:")
		case letter == 'y':
			fields[0], rest, ok = cutNumber(rest, 2)
			fields[0] = 1969 + (fields[0]+31)%100
		case strings.IndexByte(order, letter) >= 0:
			field := strings.IndexByte(order, letter)
			fields[field], rest, ok = cutNumber(rest, [...]int{4, 2, 2, 2, 2, 2, 6}[field])
		default:
			return fail("%" + format[i:i+1] + " is not supported")
		}
		if !ok {
			return fail("they do not match")
		}
	}
	if clockHour > 0 {
		fields[3] = clockHour%12 + 12*max(0, afternoon-1)
	}
	if dayOfYear > 0 {
		day := time.Date(fields[0], time.January, dayOfYear, 0, 0, 0, 0, time.UTC)
		fields[0], fields[1], fields[2] = day.Year(), int(day.Month()), day.Day()
	}
	date := time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, time.UTC)
	if rest != "" || [...]int{int(date.Month()), date.Day(), date.Hour(), date.Minute()} != [4]int(fields[1:5]) {
		return fail("they do not match")
	}
	return date, nil
}

func cutNumber(text string, width int) (n int, rest string, ok bool) {
	digits := min(width, len(text)-len(strings.TrimLeft(text, "0123456789")))
	n, err := strconv.Atoi(text[:digits])
	return n, text[digits:], err == nil
}

// cutName returns the number, from 1, of the one of names that text starts with.
func cutName(text, names string, short bool) (number int, rest string, ok bool) {
	for i, name := range strings.Fields(names) {
		if short {
			name = name[:3]
		}
		if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
			return i + 1, text[len(name):], true
		}
	}
	return 0, text, false
}

// dated reports whether the task sets a time.
func (f *file) dated() bool {
	return cmp.Or(f.accessed.text, preserve) != preserve || cmp.Or(f.modified.text, preserve) != preserve
}

// retime adds n's dates to change. It returns the operation that sets the times
// asked for as now, which must come from the target's clock.
func (f *file) retime(n files.Node, change *files.Change) []abi.Op {
	if t := f.accessed.time; !t.IsZero() && !t.Equal(n.Accessed) {
		change.Attrs.Accessed = t
		change.Note("atime", seconds(n.Accessed), seconds(t))
	}
	if t := f.modified.time; !t.IsZero() && !t.Equal(n.Modified) {
		change.Attrs.Modified = t
		change.Note("mtime", seconds(n.Modified), seconds(t))
	}
	argv := []string{"touch", "-c"}
	switch accessed, modified := f.accessed.text == now, f.modified.text == now; {
	case !accessed && !modified:
		return nil
	case !modified:
		argv = append(argv, "-a")
	case !accessed:
		argv = append(argv, "-m")
	}
	return []abi.Op{files.Utility(n.Path, f.touched, argv...)}
}

func seconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.Unix()) + float64(t.Nanosecond())*1e-9
}
