package setup

import (
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

var dateSubset = subset{
	name: "date_time", minimal: true,
	// Of this January and July, the one further east has the zone's name in summer.
	// Older uutils' date gives an offset for the name, so there bash is asked.
	script: `section date; d_now=$(date '+%s %z %Z %N'); d_year=$((${d_now%% *} / 31556952))
case $d_now in
*' UTC '*) printf '%s\n' "$d_now";;
*:*) bash -c 'printf "%(%s %z %Z)T $1\n" "$0" "${@:2}"' "${d_now%% *}" "${d_now##* }" $((d_year * 31556952)) $((d_year * 31556952 + 15778476)) ||
	printf '%s\n' "$d_now";;
*) printf '%s\n' "$d_now"; for d_p in 01 07; do date -d "$((1970 + d_year))-$d_p-01 12:00" '+%s %z %Z'; done
esac`,
	find: func(m *machine, f *facts) { f.add("date_time", dateTime(m.output("date"))) },
}

func dateTime(output string) abi.Dict {
	now, seasons, _ := strings.Cut(output, "\n")
	epoch, offset, zone := word(now, 0), word(now, 1), word(now, 2)
	summerOffset, summerZone := number(offset), zone
	for _, season := range lines(seasons) {
		if n := number(word(season, 1)); n > summerOffset {
			summerOffset, summerZone = n, word(season, 2)
		}
	}
	nanoseconds := number(word(now, 3)) // not every date knows them
	utc := time.Unix(int64(number(epoch)), int64(nanoseconds)).UTC()
	t := utc.Add(time.Duration(number(offset)/100)*time.Hour + time.Duration(number(offset)%100)*time.Minute)

	two := func(n int) string { return sdk.Sprintf("%02d", n) }
	stamp := func(t time.Time, dash, colon string) string {
		return strconv.Itoa(t.Year()) + dash + two(int(t.Month())) + dash + two(t.Day()) +
			"T" + two(t.Hour()) + colon + two(t.Minute()) + colon + two(t.Second())
	}
	date, clock, _ := strings.Cut(stamp(t, "-", ":"), "T")
	micro := sdk.Sprintf("%06d", nanoseconds/1000)
	daysSinceMonday := (int(t.Weekday()) + 6) % 7
	return abi.DictOf(
		"year", strconv.Itoa(t.Year()), "month", two(int(t.Month())), "day", two(t.Day()),
		"weekday", t.Weekday().String(), "weekday_number", strconv.Itoa(int(t.Weekday())),
		"weeknumber", two((t.YearDay()+6-daysSinceMonday)/7),
		"hour", two(t.Hour()), "minute", two(t.Minute()), "second", two(t.Second()),
		"epoch", epoch, "epoch_int", epoch, "date", date, "time", clock,
		"iso8601_micro", stamp(utc, "-", ":")+"."+micro+"Z", "iso8601", stamp(utc, "-", ":")+"Z",
		"iso8601_basic", stamp(t, "", "")+micro, "iso8601_basic_short", stamp(t, "", ""),
		"tz", zone, "tz_dst", summerZone, "tz_offset", offset)
}
