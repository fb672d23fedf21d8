package abi

import (
	"errors"
	"math"
	"unicode/utf8"
)

// CBOR's major types, in the top three bits of an item's first byte.
const (
	majorUint   = 0 << 5
	majorNegint = 1 << 5
	majorBytes  = 2 << 5
	majorText   = 3 << 5
	majorArray  = 4 << 5
	majorMap    = 5 << 5
	majorTag    = 6 << 5
	majorSimple = 7 << 5
	majorMask   = 7 << 5
)

// Whole first bytes.
const (
	byteHandle  = majorTag | 6
	byteFalse   = majorSimple | 20
	byteTrue    = majorSimple | 21
	byteNull    = majorSimple | 22
	byteFloat64 = majorSimple | 27
)

type encoder struct {
	buf []byte
	err error
}

func (e *encoder) head(major byte, n uint64) {
	switch {
	case n < long:
		e.buf = append(e.buf, major|byte(n))
	case n <= math.MaxUint8:
		e.buf = append(e.buf, major|24, byte(n))
	case n <= math.MaxUint16:
		e.buf = append(e.buf, major|25, byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		e.buf = append(e.buf, major|26, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
	default:
		e.wide(major|27, n)
	}
}

func (e *encoder) wide(first byte, n uint64) {
	e.buf = append(e.buf, first, byte(n>>56), byte(n>>48), byte(n>>40), byte(n>>32),
		byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}

func (e *encoder) int(n int64) {
	if n < 0 {
		e.head(majorNegint, uint64(^n))
		return
	}
	e.head(majorUint, uint64(n))
}

func (e *encoder) bool(b bool) {
	if b {
		e.buf = append(e.buf, byteTrue)
		return
	}
	e.buf = append(e.buf, byteFalse)
}

// text writes a byte string where CBOR would not allow a text string.
func (e *encoder) text(s string) {
	if utf8.ValidString(s) {
		e.string(majorText, s)
		return
	}
	e.string(majorBytes, s)
}

func (e *encoder) string(major byte, s string) {
	if len(s) < long { // most are, and this spares them a call
		e.buf = append(e.buf, major|byte(len(s)))
	} else {
		e.head(major, uint64(len(s)))
	}
	e.buf = append(e.buf, s...)
}

func (e *encoder) value(v any, depth int) {
	if depth > MaxDepth {
		e.err = errors.New("a value is nested too deeply")
	}
	if e.err != nil {
		return
	}
	switch v := v.(type) {
	case nil:
		e.buf = append(e.buf, byteNull)
	case bool:
		e.bool(v)
	case int:
		e.int(int64(v))
	case int64:
		e.int(v)
	case uint32:
		e.head(majorUint, uint64(v))
	case uint64:
		e.head(majorUint, v)
	case float64:
		e.wide(byteFloat64, math.Float64bits(v))
	case string:
		e.text(v)
	case []byte:
		e.string(majorBytes, string(v))
	case Handle:
		e.buf = append(e.buf, byteHandle)
		e.int(int64(v))
	case []any:
		encodeList(e, v, depth)
	case []string:
		encodeList(e, v, depth)
	case []int:
		encodeList(e, v, depth)
	case []Dict:
		encodeList(e, v, depth)
	case Dict:
		e.head(majorMap, uint64(len(v)))
		for _, pair := range v {
			e.value(pair.Key, depth+1)
			e.value(pair.Value, depth+1)
		}
	default:
		e.err = errors.New("a value has a Go type that the ABI does not carry: convert it to a string, int, []any or Dict")
	}
}

func encodeList[T any](e *encoder, items []T, depth int) {
	e.head(majorArray, uint64(len(items)))
	for _, item := range items {
		e.value(item, depth+1)
	}
}
