package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestOccasions(t *testing.T) {
	for _, tc := range []struct {
		line, zone, from string
		days             int
		want             string
	}{
		{"30 2 * * MON-fri", "Asia/Kathmandu", "2027-01-01", 4, "01 02:30+0545, 04 02:30+0545"},
		{"0 0 13 * fri", "UTC", "2027-01-07", 9, "08 00:00+0000, 13 00:00+0000, 15 00:00+0000"},
		{" @Weekly ", "UTC", "2027-01-01", 7, "03 00:00+0000"},
		{"15,45 2 * * *", "Europe/Berlin", "2027-03-28", 1, "28 03:00+0200"},
		{"30 2 * * mon", "Europe/Berlin", "2027-03-28", 2, "29 02:30+0200"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-31", 1, "31 02:30+0200"},
		{"30 1 * * *", "America/New_York", "2027-11-07", 2, "07 01:30-0400, 08 01:30-0500"},
		{"15 2 * * *", "Australia/Lord_Howe", "2027-10-03", 1, "03 02:30+1100"},
		{"45 1 * * *", "Australia/Lord_Howe", "2027-04-04", 1, "04 01:45+1100"},
	} {
		if got := strings.Join(occasions(t, tc.line, tc.zone, tc.from, tc.days), ", "); got != tc.want {
			t.Errorf("%q in %s: got %s, want %s", tc.line, tc.zone, got, tc.want)
		}
	}
	for day, hours := range map[string]int{"2027-03-28": 23, "2027-10-31": 25} {
		if got := occasions(t, "30 * * * *", "Europe/Berlin", day, 1); len(got) != hours {
			t.Errorf("%s has %d hours, but the times %q", day, hours, got)
		}
	}
}

func occasions(t *testing.T, line, zoneName, from string, days int) (times []string) {
	zone, err := Zone(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	c, err := Parse(line, zone)
	if err != nil {
		t.Fatal(err)
	}
	start, _ := time.ParseInLocation(time.DateOnly, from, zone)
	for at := start; at.Before(start.AddDate(0, 0, days)); at = at.Add(30 * time.Second) {
		if _, repeated := c.Earlier(at); c.Due(at.UTC()) && !repeated {
			times = append(times, at.Format("02 15:04-0700"))
		}
	}
	return times
}

func TestRefusals(t *testing.T) {
	for _, line := range []string{"", " ", "* * * *", "0 0 * * * 2027", "0 0 30 2 *", ", * * * *", "0 24 * * *", "@every 1h", "@reboot", "*/0 * * * *", "TZ=UTC 0 0 * *"} {
		if _, err := Parse(line, time.UTC); err == nil {
			t.Errorf("%q passed", line)
		}
	}
	for _, name := range []string{"", "Local", "localtime", "Berlin", "../../etc/passwd"} {
		if _, err := Zone(name); err == nil {
			t.Errorf("%q passed", name)
		}
	}
}

// Past the end of a zone's table, its changes come from a rule.
func TestSpecHasEachYearsJump(t *testing.T) {
	zone, _ := Zone("Europe/Berlin")
	c, err := Parse("30 2 * * *", zone)
	if err != nil {
		t.Fatal(err)
	}
	for _, year := range []int{2027, 2039} {
		times := c.Spec(time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC)).GetStructuredCalendar()
		if len(times) != 2+foresight || times[1].GetYear()[0].GetStart() != int32(year) || times[1].GetHour()[0].GetStart() != 3 {
			t.Errorf("in %d: got %v", year, times)
		}
	}
}
