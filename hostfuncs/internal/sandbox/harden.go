package sandbox

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// Limits on a stranger's module. wazero allocates for each of these as declared.
const (
	maxCode      = 32 << 20 // bytes of instructions
	maxTables    = 16
	maxTableSize = 1 << 20
	maxLocals    = 50_000 // in one function, as in browsers
)

// harden makes a stranger's module safe to compile and to run. It checks its
// imports, bounds what lives outside linear memory, and adds a [meter].
func harden(code []byte) ([]byte, error) {
	s, err := split(code)
	if err != nil {
		return nil, err
	}
	if len(s[codeSection]) > maxCode {
		return nil, fmt.Errorf("it has more than %d MiB of code, which is the limit", maxCode>>20)
	}
	for id := range s {
		if r := s.read(id); id != startSection && id != dataCountSection {
			if r.count(); r.err != nil {
				return nil, r.err
			}
		}
	}
	imports, tables, globals, functions := s.read(importSection), s.read(tableSection), s.read(globalSection), s.read(codeSection)
	submit, found := findSubmit(imports)
	s[tableSection] = boundTables(tables)
	m := newMeter(globals.count(), submit)
	s[globalSection] = m.addGlobals(globals.data)
	s[codeSection] = m.addToFunctions(functions)
	if err := cmp.Or(imports.err, tables.err, functions.err); err != nil {
		return nil, err
	}
	if !found {
		return nil, problem.New("it is no drover plugin: it does not import %s.submit", abi.ImportModule).Fix("build it with one of drover's SDKs")
	}
	return s.join(), nil
}

// findSubmit checks the imports, and returns the index of the function submit.
func findSubmit(r *reader) (index uint64, found bool) {
	const function = 0
	for i := range r.count() {
		module, name, kind := string(r.take(r.number())), string(r.take(r.number())), r.byte()
		if err := checkImport(module, name, kind == function); err != nil {
			r.fail(err)
		} else if module == abi.ImportModule && name == "submit" {
			index, found = i, true
		}
		if r.skip(1); r.err != nil {
			break
		}
	}
	return index, found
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
