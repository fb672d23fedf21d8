package sandbox

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/drover-run/drover/internal/problem"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections of a module that this package looks into.
const (
	customSection    = 0
	tableSection     = 4
	startSection     = 8
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12
)

// rewrite returns a module whose sections are what edit makes of them. It drops
// the custom ones: names and debugging data, which nothing here reads.
func rewrite(code []byte, edit func(id uint64, section *reader) []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(code, []byte(header))
	if !ok {
		return nil, problem.New("it is not a WebAssembly module").Fix("give the .wasm file that the plugin's build makes")
	}
	out, r := []byte(header), &reader{data: rest}
	for len(r.data) > 0 {
		id := r.number()
		section := &reader{data: r.take(r.number())}
		if id != customSection {
			out = appendSized(binary.AppendUvarint(out, id), edit(id, section))
		}
		if err := cmp.Or(r.err, section.err); err != nil {
			return nil, err
		}
	}
	return out, nil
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
