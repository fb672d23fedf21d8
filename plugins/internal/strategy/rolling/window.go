package rolling

import (
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// A window is when waves may begin. One that passes midnight belongs to the day on which it opens.
type window struct {
	days          [7]bool // by [time.Weekday]
	opens, length time.Duration
	zone          string // "" for the controller's
}

// opensIn returns how far the wall clock has to go until the window is open.
func (w *window) opensIn(now time.Time) time.Duration {
	hour, minute, second := now.Clock()
	clock := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(second)*time.Second + time.Duration(now.Nanosecond())
	for days := -1; ; days++ {
		until := time.Duration(days)*day + w.opens - clock
		if w.days[(int(now.Weekday())+days+7)%7] && until+w.length > 0 {
			return max(0, until)
		}
	}
}

// parseWindow reads "Mon-Fri 22:00-04:00 Europe/Berlin".
func parseWindow(written string) (*window, error) {
	bad := func(why string) (*window, error) {
		return nil, sdk.Errorf("window is %q, %s", written, why).Fix(`write it as "Mon-Fri 22:00-04:00 Europe/Berlin", or as "Sat,Sun 08:00-12:00"`)
	}
	plain := strings.ReplaceAll(written, "–", "-")
	digit := strings.IndexAny(plain, "0123456789")
	if digit < 0 {
		return bad("which has no hours")
	}
	from, rest, _ := strings.Cut(plain[digit:], "-")
	to, zone, _ := strings.Cut(strings.Join(strings.Fields(rest), " "), " ")
	opens, ok1 := parseClock(strings.TrimSpace(from))
	closes, ok2 := parseClock(to)
	if !ok1 || !ok2 || opens == day {
		return bad("whose hours are not two times of day")
	}
	if opens == closes {
		return bad("which closes when it opens")
	}
	if closes < opens {
		closes += day
	}
	w := &window{opens: opens, length: closes - opens, zone: zone}
	if !w.parseDays(plain[:digit]) {
		return bad("whose days are not names such as Mon or Monday")
	}
	return w, nil
}

func parseClock(written string) (time.Duration, bool) {
	if written == "24:00" {
		return day, true
	}
	t, err := time.Parse("15:04", written)
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute, err == nil
}

func (w *window) parseDays(written string) bool {
	if strings.TrimSpace(written) == "" {
		written = "Sun-Sat"
	}
	for part := range strings.SplitSeq(written, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, last := weekday(from), weekday(to)
		if first < 0 || last < 0 {
			return false
		}
		for d := first; d <= first+(last-first+7)%7; d++ {
			w.days[d%7] = true
		}
	}
	return true
}

// weekday returns -1 unless name is at least three letters of a day's.
func weekday(name string) int {
	name = strings.ToLower(strings.TrimSpace(name))
	for d := range 7 {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(time.Weekday(d).String()), name) {
			return d
		}
	}
	return -1
}
