package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/drover-run/drover/internal/problem"
)

// Limits on a stranger's module. wazero allocates for each of these as declared.
const (
	maxTables    = 16
	maxTableSize = 1 << 20
	maxLocals    = 50_000 // in one function, as in browsers
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections of a module that need a look.
const (
	customSection    = 0
	tableSection     = 4
	startSection     = 8
	codeSection      = 10
	dataCountSection = 12
)

// emptyLoop is the instructions "loop end".
const emptyLoop = "\x03\x40\x0b"

// harden closes the gaps that wazero's own limits leave. It bounds tables, which
// live outside linear memory. And since wazero looks at the clock only where a
// loop begins, it starts every function with one: otherwise recursion alone could
// run for ever.
func harden(code []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(code, []byte(header))
	if !ok {
		return nil, problem.New("it is not a WebAssembly module").Fix("give the .wasm file that the plugin's build makes")
	}
	out := append(make([]byte, 0, len(code)+len(code)/16), header...)
	for r := (&reader{data: rest}); len(r.data) > 0; {
		id := r.number()
		section := &reader{data: r.take(r.number())}
		body := section.data
		switch id {
		case customSection: // names and debugging data, which nothing here reads
			continue
		case tableSection:
			body = boundTables(section)
		case codeSection:
			body = interruptible(section)
		case startSection, dataCountSection:
		default:
			section.count()
		}
		if err := errors.Join(r.err, section.err); err != nil {
			return nil, err
		}
		out = appendSized(binary.AppendUvarint(out, id), body)
	}
	return out, nil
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

func appendSized(out []byte, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	out = binary.AppendUvarint(out, uint64(size))
	for _, part := range parts {
		out = append(out, part...)
	}
	return out
}

// A reader reads Wasm's binary format. After a fault it reads only zeros.
type reader struct {
	data []byte
	err  error
}

var errCut = errors.New("it is not valid WebAssembly: it is damaged or cut short")

func (r *reader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n >= 1<<32 {
		r.fail(errCut)
		return 0
	}
	r.data = r.data[size:]
	return n
}

// count reads the length of a vector, each of whose items takes a byte at least.
func (r *reader) count() uint64 {
	n := r.number()
	if n > uint64(len(r.data)) {
		r.fail(errCut)
		return 0
	}
	return n
}

func (r *reader) take(size uint64) []byte {
	if size > uint64(len(r.data)) {
		r.fail(errCut)
		return nil
	}
	taken := r.data[:size]
	r.data = r.data[size:]
	return taken
}
