package abi

import (
	"math"
	"slices"
	"sync"
	"time"
)

// An operation's fields fall in two parts, and an envelope carries one of them.
type part uint8

const (
	request part = iota
	reply
	neither // is wanted by [FieldsOf]
)

// Fields writes or reads the fields that a [Message] names to it. A field at
// its zero value is not written. One that is absent or null reads as zero, and
// one that the message does not name is ignored.
type Fields struct {
	reading         bool
	wanted, current part

	out     encoder
	written byte // fields in the innermost map

	in    decoder
	index []located // of every map being read, the innermost last
	inner int       // where the innermost map's fields begin in index

	listed []Field
}

// A Field is one that a message names.
type Field struct {
	Name    string
	Reply   bool // it belongs to the reply of an [Op]
	Pointer any  // to its place in the message, such as a *string
}

// FieldsOf lists the fields of m, for code that handles every message alike.
func FieldsOf(m Message) []Field {
	f := Fields{wanted: neither}
	m.Fields(&f)
	return f.listed
}

type located struct {
	name string
	at   int
}

// spareFields saves each message the largest of its allocations.
var spareFields = sync.Pool{New: func() any { return new(Fields) }}

func (f *Fields) recycle() {
	const mostKept = 64
	if index := f.index[:cap(f.index)]; len(index) <= mostKept {
		clear(index) // its names point into the message
		*f = Fields{index: index[:0]}
		spareFields.Put(f)
	}
}

// Reply says that the fields named after it belong to the operation's reply.
func (f *Fields) Reply() { f.current = reply }

func (f *Fields) writeMap(m Message) {
	outer := f.written
	f.out.buf = append(f.out.buf, majorMap|24, 0)
	count := len(f.out.buf) - 1
	f.written = 0
	m.Fields(f)
	f.out.buf[count], f.written = f.written, outer
}

func (f *Fields) readMap(m Message) {
	outer := f.inner
	f.inner = len(f.index)
	count := f.in.length(majorMap)
	f.index = slices.Grow(f.index, count)
	for range count {
		name := f.in.text()
		f.index = append(f.index, located{name, f.in.at})
		f.in.raw()
	}
	end := f.in.at
	m.Fields(f)
	f.index, f.inner, f.in.at = f.index[:f.inner], outer, end
}

// field does what all types of field share. It reports whether the caller is to
// write the value now, or to read it now.
func field[T any](f *Fields, name string, p *T, set bool) (write, read bool) {
	switch {
	case f.current != f.wanted:
		if f.wanted == neither {
			f.listed = append(f.listed, Field{name, f.current == reply, p})
		}
		return false, false
	case !f.reading:
		if set {
			f.written++
			f.out.string(majorText, name)
		}
		return set, false
	}
	var zero T
	*p = zero
	return false, f.seek(name)
}

func (f *Fields) seek(name string) bool {
	for _, found := range f.index[f.inner:] {
		if found.name == name && f.in.err == nil {
			f.in.at, f.in.field = found.at, name
			return f.in.first() != byteNull
		}
	}
	return false
}

// Bool names a boolean.
func (f *Fields) Bool(name string, p *bool) {
	if write, read := field(f, name, p, *p); write {
		f.out.bool(true)
	} else if read {
		*p = f.in.bool()
	}
}

// Int names an integer.
func (f *Fields) Int(name string, p *int) {
	if write, read := field(f, name, p, *p != 0); write {
		f.out.int(int64(*p))
	} else if read {
		*p = f.in.int()
	}
}

// Uint names an unsigned integer of 64 bits.
func (f *Fields) Uint(name string, p *uint64) {
	if write, read := field(f, name, p, *p != 0); write {
		f.out.head(majorUint, *p)
	} else if read {
		*p = f.in.uint()
	}
}

// OptionalInt names an integer for which zero differs from absent.
func (f *Fields) OptionalInt(name string, p **int) {
	if write, read := field(f, name, p, *p != nil); write {
		f.out.int(int64(**p))
	} else if read {
		*p = new(f.in.int())
	}
}

// String names a text.
func (f *Fields) String(name string, p *string) {
	if write, read := field(f, name, p, *p != ""); write {
		f.out.text(*p)
	} else if read {
		*p = f.in.text()
	}
}

// Data names bytes that are held in a string. They may be many, so they are not
// checked for being UTF-8.
func (f *Fields) Data(name string, p *string) {
	if write, read := field(f, name, p, *p != ""); write {
		f.out.string(majorBytes, *p)
	} else if read {
		*p = f.in.text()
	}
}

// Bytes names bytes.
func (f *Fields) Bytes(name string, p *[]byte) {
	if write, read := field(f, name, p, len(*p) > 0); write {
		f.out.string(majorBytes, string(*p))
	} else if read {
		*p = []byte(f.in.text())
	}
}

// Handle names a handle.
func (f *Fields) Handle(name string, p *Handle) {
	if write, read := field(f, name, p, *p != 0); write {
		f.out.value(*p, 0)
	} else if read {
		*p = f.in.handle()
	}
}

// Duration names a span of time, which travels in whole milliseconds.
func (f *Fields) Duration(name string, p *time.Duration) {
	if write, read := field(f, name, p, *p > 0); write {
		f.out.int(max(1, p.Milliseconds()))
	} else if read {
		*p = time.Duration(min(f.in.uint(), math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
	}
}

// Time names an instant, which travels in nanoseconds since 1970.
func (f *Fields) Time(name string, p *time.Time) {
	if write, read := field(f, name, p, !p.IsZero()); write {
		f.out.int(p.UnixNano())
	} else if read {
		*p = time.Unix(0, int64(f.in.int())).UTC()
	}
}

// Value names any value.
func (f *Fields) Value(name string, p *any) {
	if write, read := field(f, name, p, *p != nil); write {
		f.out.value(*p, 0)
	} else if read {
		*p = f.in.value(0)
	}
}

// Dict names a mapping of values.
func (f *Fields) Dict(name string, p *Dict) {
	if write, read := field(f, name, p, len(*p) > 0); write {
		f.out.value(*p, 0)
	} else if read {
		*p = f.in.dict(0)
	}
}

// Values names a list of values.
func (f *Fields) Values(name string, p *[]any) {
	items := list(f, name, p)
	for i := range items {
		if f.reading {
			items[i] = f.in.value(1)
		} else {
			f.out.value(items[i], 1)
		}
	}
}

// Strings names a list of texts.
func (f *Fields) Strings(name string, p *[]string) { f.texts(list(f, name, p)) }

func (f *Fields) texts(items []string) {
	for i := range items {
		if f.reading {
			items[i] = f.in.text()
		} else {
			f.out.text(items[i])
		}
	}
}

// StringLists names a list of lists of texts.
func (f *Fields) StringLists(name string, p *[][]string) {
	lists := list(f, name, p)
	for i := range lists {
		if f.reading {
			lists[i] = make([]string, f.in.length(majorArray))
		} else {
			f.out.head(majorArray, uint64(len(lists[i])))
		}
		f.texts(lists[i])
	}
}

// Ints names a list of integers.
func (f *Fields) Ints(name string, p *[]int) {
	items := list(f, name, p)
	for i := range items {
		if f.reading {
			items[i] = f.in.int()
		} else {
			f.out.int(int64(items[i]))
		}
	}
}

// list handles a list's head, and returns the items still to write or to read.
func list[T any](f *Fields, name string, p *[]T) []T {
	write, read := field(f, name, p, len(*p) > 0)
	switch {
	case write:
		f.out.head(majorArray, uint64(len(*p)))
	case read:
		*p = make([]T, f.in.length(majorArray))
	default:
		return nil
	}
	return *p
}

// A pointerTo a struct is what has the struct's Fields method.
type pointerTo[T any] interface {
	*T
	Message
}

// Struct names a nested message.
func Struct[T any, P pointerTo[T]](f *Fields, name string, p *T) {
	if write, read := field(f, name, p, true); write || read {
		f.nested(P(p))
	}
}

// Pointer names a nested message that may be absent.
func Pointer[T any, P pointerTo[T]](f *Fields, name string, p **T) {
	write, read := field(f, name, p, *p != nil)
	if read {
		*p = new(T)
	}
	if write || read {
		f.nested(P(*p))
	}
}

// Structs names a list of nested messages.
func Structs[T any, P pointerTo[T]](f *Fields, name string, p *[]T) {
	items := list(f, name, p)
	for i := range items {
		f.nested(P(&items[i]))
	}
}

func (f *Fields) nested(m Message) {
	if f.reading {
		f.readMap(m)
	} else {
		f.writeMap(m)
	}
}

// Error names an error. It reads as an [*Error].
func (f *Fields) Error(name string, p *error) {
	if write, read := field(f, name, p, *p != nil); write {
		f.writeMap(AsError(*p))
	} else if read {
		e := new(Error)
		f.readMap(e)
		*p = e
	}
}
