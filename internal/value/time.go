package value

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Delta is Python's timedelta, in microseconds: what is left when one [Time]
// is taken from another.
type Delta int64

const (
	second Delta = 1e6
	day          = 86400 * second
)

// Days is the whole days in d, rounded down.
func (d Delta) Days() int { return int((d - d.withinDay()) / day) }

// Seconds is the seconds that remain after [Delta.Days].
func (d Delta) Seconds() int { return int(d.withinDay() / second) }

// Microseconds is what remains after [Delta.Seconds].
func (d Delta) Microseconds() int { return int(d.withinDay() % second) }

func (d Delta) withinDay() Delta { return (d%day + day) % day }

// String gives "2 days, 3:04:05".
func (d Delta) String() string {
	s := d.Seconds()
	text := fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	if d.Microseconds() != 0 {
		text += fmt.Sprintf(".%06d", d.Microseconds())
	}
	switch d.Days() {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", d.Days(), text)
	}
	return fmt.Sprintf("%d days, %s", d.Days(), text)
}

func (d Delta) repr() string {
	var parts []string
	for i, n := range []int{d.Days(), d.Seconds(), d.Microseconds()} {
		if n != 0 {
			parts = append(parts, []string{"days=", "seconds=", "microseconds="}[i]+strconv.Itoa(n))
		}
	}
	if d == 0 {
		parts = []string{"0"}
	}
	return "datetime.timedelta(" + strings.Join(parts, ", ") + ")"
}

func deltaOf(microseconds any, err error) (any, error) {
	n, fits := microseconds.(int)
	if err == nil && !fits {
		err = ErrOverflow
	}
	return Delta(n), err
}

// ISO is Python's isoformat, with separator between the date and the time.
func (t Time) ISO(separator string) string {
	date := t.At.Format(time.DateOnly)
	if t.DateOnly {
		return date
	}
	layout := time.TimeOnly
	if t.At.Nanosecond() >= 1000 {
		layout += ".000000"
	}
	if t.Zoned {
		layout += "-07:00"
	}
	if t.TimeOnly {
		return t.At.Format(layout)
	}
	return date + separator + t.At.Format(layout)
}

func (t Time) repr() string {
	text := fmt.Sprintf("%d, %d, %d", t.At.Year(), t.At.Month(), t.At.Day())
	if t.DateOnly {
		return "datetime.date(" + text + ")"
	}
	text += fmt.Sprintf(", %d, %d", t.At.Hour(), t.At.Minute())
	if micro := t.At.Nanosecond() / 1000; micro != 0 {
		text += fmt.Sprintf(", %d, %d", t.At.Second(), micro)
	} else if t.At.Second() != 0 {
		text += fmt.Sprintf(", %d", t.At.Second())
	}
	if _, offset := t.At.Zone(); t.Zoned && offset == 0 {
		text += ", tzinfo=datetime.timezone.utc"
	} else if t.Zoned {
		text += ", tzinfo=datetime.timezone(" + (Delta(offset) * second).repr() + ")"
	}
	if t.TimeOnly {
		return "datetime.time(" + strings.SplitN(text, ", ", 4)[3] + ")"
	}
	return "datetime.datetime(" + text + ")"
}

func (t Time) sameKind(other Time) error {
	switch {
	case t.DateOnly != other.DateOnly || t.TimeOnly != other.TimeOnly:
		return fmt.Errorf("a %s and a %s cannot be compared or subtracted", TypeName(t), TypeName(other))
	case t.Zoned != other.Zoned:
		return errors.New("a datetime with a time zone and one without cannot be compared or subtracted")
	}
	return nil
}

func (t Time) add(d Delta) (any, error) {
	if t.TimeOnly {
		return nil, unsupported("+", t, d)
	}
	t.At = t.At.AddDate(0, 0, d.Days())
	if !t.DateOnly {
		t.At = t.At.Add(time.Duration(d.withinDay()) * time.Microsecond)
	}
	if year := t.At.Year(); year < 1 || year > 9999 {
		return nil, errors.New("date value out of range")
	}
	return t, nil
}

// Strftime is Python's strftime on Linux in the C locale, with the flags - _ 0 and ^.
func (t Time) Strftime(format string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		directive := strings.TrimLeft(rest, "-_0^EO:")
		flags := rest[:len(rest)-len(directive)]
		if directive == "" {
			return b.String() + "%" + rest
		}
		text := t.directive(directive[0], flags)
		if strings.Contains(flags, "^") {
			text = strings.ToUpper(text)
		}
		b.WriteString(text)
		format = directive[1:]
	}
}

func (t Time) directive(verb byte, flags string) string {
	if n, width, pad := t.field(verb); width > 0 {
		switch {
		case strings.Contains(flags, "-"):
			return strconv.Itoa(n)
		case strings.Contains(flags, "_") || pad == ' ' && !strings.Contains(flags, "0"):
			return fmt.Sprintf("%*d", width, n)
		}
		return fmt.Sprintf("%0*d", width, n)
	}
	switch verb {
	case 'z', 'Z':
		return t.zone(verb, flags)
	case 'n':
		return "\n"
	case 't':
		return "\t"
	case '%':
		return "%"
	}
	if layout := layoutOf(verb); layout != "" {
		return t.At.Format(layout)
	}
	return "%" + flags + string([]byte{verb})
}

func (t Time) zone(verb byte, flags string) string {
	name, offset := t.At.Zone()
	switch {
	case !t.Zoned:
		return ""
	case verb == 'z' && flags == ":":
		return t.At.Format("-07:00")
	case verb == 'z':
		return t.At.Format("-0700")
	case name != "":
		return name
	case offset == 0:
		return "UTC"
	}
	return t.At.Format("UTC-07:00")
}

// field gives a numeric directive's number, width and padding.
func (t Time) field(verb byte) (n, width int, pad byte) {
	at := t.At
	isoYear, isoWeek := at.ISOWeek()
	weekday := int(at.Weekday())
	pad = '0'
	if verb == 'e' || verb == 'k' || verb == 'l' {
		pad = ' '
	}
	width = 2
	switch verb {
	case 'Y':
		n, width = at.Year(), 1
	case 'y':
		n = at.Year() % 100
	case 'C':
		n = at.Year() / 100
	case 'G':
		n, width = isoYear, 1
	case 'g':
		n = isoYear % 100
	case 'm':
		n = int(at.Month())
	case 'd', 'e':
		n = at.Day()
	case 'j':
		n, width = at.YearDay(), 3
	case 'H', 'k':
		n = at.Hour()
	case 'I', 'l':
		n = (at.Hour()+11)%12 + 1
	case 'M':
		n = at.Minute()
	case 'S':
		n = at.Second()
	case 'f':
		n, width = at.Nanosecond()/1000, 6
	case 's':
		n, width = int(t.Instant().Unix()), 1
	case 'u':
		n, width = (weekday+6)%7+1, 1
	case 'w':
		n, width = weekday, 1
	case 'U':
		n = (at.YearDay() + 6 - weekday) / 7
	case 'W':
		n = (at.YearDay() + 6 - (weekday+6)%7) / 7
	case 'V':
		n = isoWeek
	default:
		width = 0
	}
	return n, width, pad
}

func layoutOf(verb byte) string {
	switch verb {
	case 'a':
		return "Mon"
	case 'A':
		return "Monday"
	case 'b', 'h':
		return "Jan"
	case 'B':
		return "January"
	case 'c':
		return time.ANSIC
	case 'D', 'x':
		return "01/02/06"
	case 'F':
		return time.DateOnly
	case 'T', 'X':
		return time.TimeOnly
	case 'R':
		return "15:04"
	case 'r':
		return "03:04:05 PM"
	case 'p':
		return "PM"
	case 'P':
		return "pm"
	}
	return ""
}

// Instant is the moment that t means. As in Python, a naive time is local.
func (t Time) Instant() time.Time {
	if t.Zoned {
		return t.At
	}
	at := t.At
	return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), time.Local)
}
