package powershell

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/drover-run/drover/transport/internal/shell"
)

//go:embed lib
var library embed.FS

// Load defines the functions of the folder lib in a new runspace.
func Load(ctx context.Context, r Runspace) error {
	var text []byte
	files, _ := fs.Glob(library, "lib/*.ps1") // they are embedded
	for _, name := range files {
		data, _ := library.ReadFile(name)
		text = append(text, data...)
	}
	return r.Run(ctx, ". ([scriptblock]::Create([Text.Encoding]::UTF8.GetString($args[0])))", text, func([]byte) {})
}

// A Step is one call of a function of the library.
type Step struct {
	Function string
	Args     Args
	Data     []byte // for the function to read from $Data
	Halts    bool   // its failure ends the request, as a time-out always does
	// Stdout and Stderr receive what it streams. Their errors are not looked at.
	Stdout, Stderr io.Writer
	Result         any // a pointer, for [json.Unmarshal]

	Answered bool
	Err      error
}

// A Failure is a step's own error. Kind is one of those in lib/core.ps1, or "".
type Failure struct{ Kind, Text string }

func (f *Failure) Error() string { return shell.Printable(f.Text) }

// Sizes of a request. An endpoint takes messages of up to 10 MB, in base64.
const (
	Chunk   = 1 << 20 // a request is full at this size, and no step has more Data
	maxArgs = 4 << 20 // of one step, encoded
)

// A Request is steps that travel together. Its zero value is empty.
type Request struct {
	steps     []*Step
	xml, data []byte
}

// Full reports whether the request should be sent before more is added.
func (r *Request) Full() bool { return len(r.xml)+len(r.data) >= Chunk }

// Add appends a step, unless its arguments can't travel.
func (r *Request) Add(s *Step) error {
	xml, err := appendValue(nil, "", Args{"Function": s.Function, "Args": s.Args, "Halts": s.Halts, "At": len(r.data), "Size": len(s.Data)})
	if err != nil {
		return err
	}
	if len(xml) > maxArgs {
		return fmt.Errorf("a script and its arguments may take %d MiB, and these take more", maxArgs>>20)
	}
	r.steps, r.xml, r.data = append(r.steps, s), append(r.xml, xml...), append(r.data, s.Data...)
	s.Data = nil
	return nil
}

// Send performs the steps in a runspace that has the library, and empties r.
func (r *Request) Send(ctx context.Context, to Runspace) error {
	input := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(r.data))), r.data, []byte(documentStart), r.xml, []byte(documentEnd))
	pending := r.steps
	*r = Request{}
	var fault error
	halted := false
	err := to.Run(ctx, "Invoke-Request $args[0]", input, func(frame []byte) {
		if len(frame) == 0 || len(pending) == 0 {
			fault = errors.New("it answered what was not asked")
			return
		}
		s := pending[0]
		if fault = cmp.Or(fault, s.receive(frame[0], frame[1:])); s.Answered {
			pending, halted = pending[1:], s.Halted()
		}
	})
	if fault == nil && len(pending) > 0 && !halted {
		fault = errors.New("it left a step unanswered")
	}
	if err == nil && fault != nil {
		return fmt.Errorf("PowerShell's answer is damaged: %w", fault)
	}
	return err
}

// Halted reports whether the step ended its request.
func (s *Step) Halted() bool {
	failure, failed := errors.AsType[*Failure](s.Err)
	return failed && (s.Halts || failure.Kind == "timeout")
}

// receive takes one frame of the step's answer. See Send-Frame.
func (s *Step) receive(kind byte, data []byte) error {
	switch kind {
	case 'o':
		_, _ = bytes.NewReader(data).WriteTo(cmp.Or(s.Stdout, io.Discard))
	case 'e':
		_, _ = bytes.NewReader(data).WriteTo(cmp.Or(s.Stderr, io.Discard))
	case 'r':
		return json.Unmarshal(data, s.Result)
	case 'x':
		failure := new(Failure)
		s.Answered, s.Err = true, failure
		return json.Unmarshal(data, failure)
	case '.':
		s.Answered = true
	default:
		return fmt.Errorf("no frame is of the kind %q", kind)
	}
	return nil
}

// Call performs one step, and returns its error too.
func Call(ctx context.Context, in Runspace, s *Step) error {
	var r Request
	if err := r.Add(s); err != nil {
		return err
	}
	if err := r.Send(ctx, in); err != nil {
		return err
	}
	return s.Err
}
