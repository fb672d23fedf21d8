package sandbox

import (
	"encoding/binary"
	"fmt"
)

// Limits on a stranger's module. wazero allocates for each of these as declared.
const (
	maxTables    = 16
	maxTableSize = 1 << 20
	maxLocals    = 50_000 // in one function, as in browsers
)

// emptyLoop is the instructions "loop end".
const emptyLoop = "\x03\x40\x0b"

// harden closes the gaps that wazero's own limits leave. It bounds tables, which
// live outside linear memory. And since wazero looks at the clock only where a
// loop begins, it starts every function with one: otherwise recursion alone could
// run for ever.
func harden(code []byte) ([]byte, error) {
	return rewrite(code, func(id uint64, section *reader) []byte {
		body := section.data
		switch id {
		case tableSection:
			return boundTables(section)
		case codeSection:
			return interruptible(section)
		case startSection, dataCountSection:
		default:
			section.count()
		}
		return body
	})
}

func boundTables(r *reader) []byte {
	count := r.count()
	if count > maxTables {
		r.fail(fmt.Errorf("it has more than %d tables, which is the limit", maxTables))
	}
	out := binary.AppendUvarint(nil, count)
	for ; count > 0 && r.err == nil; count-- {
		elements, bounded := r.number(), r.number()
		least, most := r.number(), uint64(maxTableSize)
		if bounded == 1 {
			most = min(most, r.number())
		}
		if least > maxTableSize {
			r.fail(fmt.Errorf("it has a table of more than %d entries, which is the limit", maxTableSize))
		}
		for _, n := range []uint64{elements, 1, least, most} {
			out = binary.AppendUvarint(out, n)
		}
	}
	return out
}

func interruptible(r *reader) []byte {
	count := r.count()
	out := binary.AppendUvarint(make([]byte, 0, len(r.data)+len(r.data)/16), count)
	for ; count > 0 && r.err == nil; count-- {
		function := r.take(r.number())
		body := &reader{data: function}
		for groups, locals := body.count(), uint64(0); groups > 0 && body.err == nil; groups-- {
			if locals += body.number(); locals > maxLocals {
				body.fail(fmt.Errorf("it has a function with more than %d locals, which is the limit", maxLocals))
			}
			body.take(1)
		}
		if body.err != nil {
			r.fail(body.err)
		}
		out = appendSized(out, function[:len(function)-len(body.data)], []byte(emptyLoop), body.data)
	}
	return out
}
