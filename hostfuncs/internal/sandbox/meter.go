package sandbox

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A meter makes a guest come back to the host now and then, so that the host can
// stop it, and Go's collector can run. It burns fuel at the start of every loop
// and function, and when that runs out it calls submit with the length [tick].
//
// wazero has a switch for this, but it leaves the guest at each turn of a loop,
// which makes one up to a hundred times slower, and it does not see a recursion
// that has no loop.
type meter struct {
	globals uint64 // the module's own; the meter's two follow
	burn    []byte // takes one unit
	weigh   []byte // takes a unit for each KiB of the length that is on the stack
}

const tick = math.MaxUint32

// Instructions.
const (
	opLoop      = 0x03
	opGlobalGet = 0x23
	opGlobalSet = 0x24
	opBulk      = 0xfc
	opVector    = 0xfd
)

func newMeter(globals, submit uint64) *meter {
	indexed := func(op byte, index uint64) string { return string(binary.AppendUvarint([]byte{op}, index)) }
	var (
		getFuel, setFuel     = indexed(opGlobalGet, globals), indexed(opGlobalSet, globals)
		getLength, setLength = indexed(opGlobalGet, globals+1), indexed(opGlobalSet, globals+1)
		call                 = indexed(0x10, submit)
	)
	const (
		zero, one, ten, minusOne, full = "\x41\x00", "\x41\x01", "\x41\x0a", "\x41\x7f", "\x41\x80\x10" // 2,048
		subtract, shiftRight, less     = "\x6b", "\x76", "\x48"
		when, end                      = "\x04\x40", "\x0b"
	)
	pay := subtract + setFuel + getFuel + zero + less + when + full + setFuel + zero + minusOne + call + end
	return &meter{
		globals: globals,
		burn:    []byte(getFuel + one + pay),
		weigh:   []byte(setLength + getFuel + getLength + ten + shiftRight + pay + getLength),
	}
}

func (m *meter) addGlobals(own []byte) []byte {
	const mutableZero = "\x7f\x01\x41\x00\x0b"
	return slices.Concat(binary.AppendUvarint(nil, m.globals+2), own, []byte(mutableZero+mutableZero))
}

func (m *meter) addToFunctions(r *reader) []byte {
	count := r.count()
	out := binary.AppendUvarint(make([]byte, 0, len(r.data)+len(r.data)/8), count)
	var metered []byte
	for ; count > 0 && r.err == nil; count-- {
		body := &reader{data: r.take(r.number())}
		metered = m.appendFunction(metered[:0], body)
		if out = appendSized(out, metered); body.err != nil {
			r.fail(body.err)
		}
	}
	return out
}

func (m *meter) appendFunction(out []byte, r *reader) []byte {
	from := r.data
	skipLocals(r)
	out = append(append(out, from[:len(from)-len(r.data)]...), m.burn...)
	for len(r.data) > 0 {
		from = r.data
		op := r.byte()
		if m.skipOperands(op, r) {
			out = append(out, m.weigh...)
		}
		if out = append(out, from[:len(from)-len(r.data)]...); op == opLoop {
			out = append(out, m.burn...)
		}
	}
	return out
}

func skipLocals(r *reader) {
	for groups, locals := r.count(), uint64(0); groups > 0 && r.err == nil; groups-- {
		if locals += r.number(); locals > maxLocals {
			r.fail(fmt.Errorf("it has a function with more than %d locals, which is the limit", maxLocals))
		}
		skipType(r)
	}
}

// skipType steps over a value type. Those of later proposals are longer.
func skipType(r *reader) {
	if t := r.byte(); t != 0x6f && t != 0x70 && (t < 0x7b || t > 0x7f) {
		r.fail(errFeature)
	}
}

// skipOperands steps over the rest of an instruction, and reports whether its
// work grows with a length. It admits only what it knows, in the shortest form:
// a loop that wazero read and this did not would go unmetered.
func (m *meter) skipOperands(op byte, r *reader) (weighty bool) {
	switch {
	case op == opGlobalGet, op == opGlobalSet:
		if r.number() >= m.globals {
			r.fail(errCut)
		}
	case op >= 0x02 && op <= 0x04: // block, loop, if: with no type, a value type, or a type's index
		if len(r.data) > 0 && r.data[0] > 0x40 && r.data[0] < 0x80 {
			skipType(r)
		} else {
			r.skip(1)
		}
	case op == 0x0c, op == 0x0d, op == 0x10, op == 0xd2, op >= 0x20 && op <= 0x26, op >= 0x3f && op <= 0x42: // an index or an integer
		r.skip(1)
	case op == 0x11, op >= 0x28 && op <= 0x3e: // call_indirect, loads and stores
		r.skip(2)
	case op == 0x0e: // br_table
		r.skip(r.count() + 1)
	case op == 0x1c: // select, with its one type
		if r.byte() != 1 {
			r.fail(errFeature)
		}
		skipType(r)
	case op == 0xd0: // ref.null
		skipType(r)
	case op == 0x43: // f32.const
		r.take(4)
	case op == 0x44: // f64.const
		r.take(8)
	case op == opBulk:
		return skipBulk(r)
	case op == opVector:
		skipVector(r)
	case op <= 0x01, op == 0x05, op == 0x0b, op == 0x0f, op == 0x1a, op == 0x1b, op == 0xd1, op >= 0x45 && op <= 0xc4:
	default:
		r.fail(errFeature)
	}
	return false
}

func skipBulk(r *reader) (weighty bool) {
	switch op := r.byte(); op {
	case 8, 10, 12, 14: // init and copy, of a memory or a table
		r.skip(2)
		return true
	case 11, 17: // fill
		r.skip(1)
		return true
	case 9, 13, 15, 16: // drop, and a table's grow and size
		r.skip(1)
	default:
		if op > 7 { // up to there they are conversions
			r.fail(errFeature)
		}
	}
	return false
}

func skipVector(r *reader) {
	switch op := r.byte(); {
	case op >= 0x80: // arithmetic, whose number takes a second byte
		if r.byte() != 1 {
			r.fail(errFeature)
		}
	case op <= 11, op == 92, op == 93: // loads and stores
		r.skip(2)
	case op <= 13: // const and shuffle
		r.take(16)
	case op >= 21 && op <= 34: // of one lane
		r.take(1)
	case op >= 84 && op <= 91: // loads and stores of one lane
		r.skip(2)
		r.take(1)
	}
}
