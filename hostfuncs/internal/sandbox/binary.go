package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/drover-run/drover/internal/problem"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections of a module that this package looks into.
const (
	customSection    = 0
	importSection    = 2
	tableSection     = 4
	globalSection    = 6
	startSection     = 8
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12
)

// sectionOrder is that of WebAssembly 2.0.
var sectionOrder = []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, dataCountSection, 10, 11}

// sections are a module's, by id.
type sections map[byte][]byte

// split drops the custom sections: names and debugging data, which nothing reads.
func split(code []byte) (sections, error) {
	rest, ok := bytes.CutPrefix(code, []byte(header))
	if !ok {
		return nil, problem.New("it is not a WebAssembly module").Fix("give the .wasm file that the plugin's build makes")
	}
	s, r := sections{}, &reader{data: rest}
	for due := sectionOrder; len(r.data) > 0; {
		id := r.byte()
		body := r.take(r.number())
		if i := bytes.IndexByte(due, id); i >= 0 {
			s[id], due = body, due[i+1:]
		} else if id != customSection {
			r.fail(errFeature)
		}
	}
	return s, r.err
}

func (s sections) join() []byte {
	out := []byte(header)
	for _, id := range sectionOrder {
		if body, ok := s[id]; ok {
			out = appendSized(append(out, id), body)
		}
	}
	return out
}

// read returns a reader of a section. One that is absent reads as an empty vector.
func (s sections) read(id byte) *reader {
	if body, ok := s[id]; ok {
		return &reader{data: body}
	}
	return &reader{data: []byte{0}}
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

var (
	errCut     = errors.New("it is not valid WebAssembly: it is damaged or cut short")
	errFeature = errors.New("it is damaged, or uses a feature that WebAssembly 2.0 does not have")
)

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

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// skip steps over numbers of any width and sign.
func (r *reader) skip(numbers uint64) {
	for ; numbers > 0 && r.err == nil; numbers-- {
		for r.byte() >= 0x80 {
		}
	}
}
