package program

import "time"

// Every command reports its times as Python prints them. In a guest, reading a
// layout for each took a tenth of the whole call, so the digits are put by hand.

// timestamp returns t as "2006-01-02 15:04:05.000000", offset seconds east of UTC.
func timestamp(t time.Time, offset int) string {
	t = t.UTC().Add(time.Duration(offset) * time.Second)
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	var room [32]byte
	text := append(digits(room[:0], year, 4), '-')
	text = append(digits(text, int(month), 2), '-')
	text = append(digits(text, day, 2), ' ')
	return string(belowHours(digits(text, hour, 2), minute, second, t.Nanosecond()))
}

// delta returns d as "0:00:00.000000". A clock that was set back gives zero.
func delta(d time.Duration) string {
	d = max(d, 0)
	var room [32]byte
	return string(belowHours(digits(room[:0], int(d/time.Hour), 1), int(d/time.Minute%60), int(d/time.Second%60), int(d%time.Second)))
}

func belowHours(text []byte, minutes, seconds, nanoseconds int) []byte {
	text = digits(append(text, ':'), minutes, 2)
	text = digits(append(text, ':'), seconds, 2)
	return digits(append(text, '.'), nanoseconds/1000, 6)
}

// digits appends n, with zeros before it up to width.
func digits(text []byte, n, width int) []byte {
	var room [20]byte
	at := len(room)
	for ; n > 0 || len(room)-at < width; n /= 10 {
		at--
		room[at] = '0' + byte(n%10)
	}
	return append(text, room[at:]...)
}
