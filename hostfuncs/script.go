package hostfuncs

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/sandbox"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// ScriptSuffix ends the name of a script's file.
const ScriptSuffix = ".star"

const maxScript = 1 << 20

// An Interpreter is a guest that runs scripts. They share its machine code and nothing
// else: each is a [Module] with instances of its own, under a stranger's limits.
type Interpreter struct {
	options Options

	mu      sync.Mutex
	program *sandbox.Program
	err     error
}

// NewInterpreter returns an interpreter, without loading it. Of the options it uses Name,
// Code, CacheDir, Hash, Log and Time.
func NewInterpreter(o Options) *Interpreter {
	o.Builtin = false
	return &Interpreter{options: o}
}

// isScript leaves a damaged Wasm file to be reported as one.
func isScript(file string, code []byte) bool {
	return !bytes.HasPrefix(code, []byte("\x00asm")) && !strings.EqualFold(filepath.Ext(file), ".wasm")
}

func (i *Interpreter) load(file string, script []byte) (*loaded, error) {
	if len(script) > maxScript {
		return nil, rule.Limits.Mark(problem.New("it is larger than %d MiB, which is the limit for a script", maxScript>>20).
			Fix("pass large data to it as an argument"))
	}
	number := 0
	for line := range bytes.Lines(script) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, problem.New("%s is neither WebAssembly nor text in UTF-8: see its line %d", filepath.Base(file), number).
				Fix("if it is a script, save it as UTF-8")
		}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.program == nil && i.err == nil {
		i.program, i.err = i.options.compile()
	}
	return &loaded{i.program, &abi.Describe{Script: string(script), File: filepath.Base(file)}}, i.err
}

// Close frees the interpreter. The modules that use it must be closed first.
func (i *Interpreter) Close() error {
	i.mu.Lock()
	defer i.mu.Unlock()
	program := i.program
	i.program, i.err = nil, errors.New("it has been closed")
	if program == nil {
		return nil
	}
	return program.Close()
}
