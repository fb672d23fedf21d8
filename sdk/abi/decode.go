package abi

import (
	"errors"
	"math"
	"strconv"
)

// A decoder reads the CBOR subset. After its first fault it reads only zeros,
// so callers check err once, at the end.
type decoder struct {
	data  string
	at    int
	items int    // in what raw last stepped over
	field string // the one being read, for errors
	err   error
}

func (d *decoder) fail(what string) {
	if d.err == nil {
		if d.field != "" {
			what = "field " + strconv.Quote(d.field) + ": " + what
		}
		d.err = errors.New("malformed message: " + what)
	}
	d.at = len(d.data)
}

// first returns the next item's first byte.
func (d *decoder) first() byte {
	if d.at >= len(d.data) {
		d.fail("it ends too early")
		return byteNull
	}
	return d.data[d.at]
}

// peek returns the next item's major type.
func (d *decoder) peek() byte { return d.first() & majorMask }

// long is the least number that does not fit in an item's first byte.
const long = 24

// short is head for the usual item, whose number is in its first byte. Of any other
// it reads nothing, and returns long. It is small enough to be inlined: in a Go
// guest a call costs more than this work.
func (d *decoder) short() (first byte, n uint64) {
	if d.at < len(d.data) {
		if first = d.data[d.at]; first&^majorMask < long {
			d.at++
			return first, uint64(first &^ majorMask)
		}
	}
	return 0, long
}

// head reads an item's first byte and the number that goes with it.
func (d *decoder) head() (first byte, n uint64) {
	first = d.first()
	if d.err != nil {
		return byteNull, 0
	}
	d.at++
	info := first &^ majorMask
	if info < long {
		return first, uint64(info)
	}
	if info > 27 {
		d.fail("an indefinite length or a reserved encoding")
		return byteNull, 0
	}
	for _, b := range []byte(d.take(1 << (info - long))) {
		n = n<<8 | uint64(b)
	}
	return first, n
}

// fits checks a length against the bytes left, before anything is allocated.
func (d *decoder) fits(n uint64) int {
	if n > uint64(len(d.data)-d.at) {
		d.fail("it ends too early")
		return 0
	}
	return int(n)
}

func (d *decoder) take(n uint64) string {
	size := d.fits(n)
	d.at += size
	return d.data[d.at-size : d.at]
}

// length reads the head of an array or a map.
func (d *decoder) length(major byte) int {
	first, n := d.head()
	switch {
	case first&majorMask == major:
		return d.fits(n)
	case major == majorMap:
		d.fail("expected a map")
	default:
		d.fail("expected an array")
	}
	return 0
}

func (d *decoder) int() int {
	first, n := d.head()
	switch {
	case first&majorMask > majorNegint:
		d.fail("expected an integer")
	case n > math.MaxInt:
		d.fail("an integer is out of range")
	case first&majorMask == majorNegint:
		return ^int(n)
	default:
		return int(n)
	}
	return 0
}

func (d *decoder) uint() uint64 {
	first, n := d.head()
	if first&majorMask != majorUint {
		d.fail("expected an unsigned integer")
		return 0
	}
	return n
}

func (d *decoder) bool() bool {
	first, _ := d.head()
	if first != byteTrue && first != byteFalse {
		d.fail("expected true or false")
	}
	return first == byteTrue
}

func (d *decoder) text() string {
	first, n := d.short()
	if n == long {
		first, n = d.head()
	}
	switch major := first & majorMask; {
	case major != majorText && major != majorBytes:
		d.fail("expected a string")
	case n > uint64(len(d.data)-d.at):
		d.fail("it ends too early")
	default:
		d.at += int(n)
		return d.data[d.at-int(n) : d.at]
	}
	return ""
}

func (d *decoder) handle() Handle {
	if first, _ := d.head(); first != byteHandle {
		d.fail("expected a handle")
	}
	return Handle(d.int())
}

// raw steps over one item and returns its bytes. It bounds the number of items,
// and with it the memory that reading them can take.
func (d *decoder) raw() string {
	start, items := d.at, 0
	for pending := 1; pending > 0 && d.err == nil; pending-- {
		if items++; items > MaxItems {
			d.fail("it has more than " + strconv.Itoa(MaxItems) + " items")
		}
		first, n := d.short()
		if n == long {
			first, n = d.head()
		}
		switch major := first & majorMask; {
		case major == majorTag:
			pending++
		case major < majorBytes || major > majorMap:
		case n > uint64(len(d.data)-d.at):
			d.fail("it ends too early")
		case major == majorArray:
			pending += int(n)
		case major == majorMap:
			pending += 2 * int(n)
		default:
			d.at += int(n)
		}
	}
	d.items = items
	return d.data[start:d.at]
}

func (d *decoder) value(depth int) any {
	if depth > MaxDepth {
		d.fail("it is nested more than " + strconv.Itoa(MaxDepth) + " deep")
	}
	switch d.peek() {
	case majorUint, majorNegint:
		return d.int()
	case majorBytes, majorText:
		return d.text()
	case majorArray:
		list := make([]any, d.length(majorArray))
		for i := range list {
			list[i] = d.value(depth + 1)
		}
		return list
	case majorMap:
		return d.dict(depth)
	case majorTag:
		return d.handle()
	}
	switch first, n := d.head(); first {
	case byteFalse, byteTrue:
		return first == byteTrue
	case byteFloat64:
		return math.Float64frombits(n)
	case byteNull:
	default:
		d.fail("a simple value other than false, true, null or a 64-bit float")
	}
	return nil
}

func (d *decoder) dict(depth int) Dict {
	dict := make(Dict, d.length(majorMap))
	for i := range dict {
		dict[i] = Pair{d.value(depth + 1), d.value(depth + 1)}
	}
	return dict
}
