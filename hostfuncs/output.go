package hostfuncs

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// This file keeps a command from failing for printing much that nobody reads.

// excerptEnd is how much of each end of an output is kept, once the whole is too much.
const excerptEnd = 32 << 10

// An excerpt stands for such an output. It can go into a result, with a warning, but
// a guest cannot have it as content.
type excerpt string

var cutWarning = fmt.Sprintf("the command printed more than %d MiB, so only the beginning and the end are shown", maxHeld>>20)

// An output gathers what a command prints on one stream.
type output struct {
	collector
	watch func(chunk []byte)
	spare bool // it may be cut

	size       int
	head, tail []byte // once it has passed the limit
}

func (c *call) output(kept, stderr bool) *output {
	w := &output{collector: collector{call: c, kept: kept}, spare: kept && c.task.Unread}
	if kept && c.task.Output != nil {
		w.watch = func(chunk []byte) { c.task.Output(chunk, stderr) }
	}
	return w
}

func (w *output) Write(chunk []byte) (int, error) {
	if w.watch != nil {
		w.watch(chunk)
	}
	w.size += len(chunk)
	if _, _ = w.collector.Write(chunk); w.err == nil || !w.spare { // it takes all, and keeps its error
		return len(chunk), nil
	}
	if whole := w.text.String(); whole != "" {
		w.keepEnds([]byte(whole[:min(len(whole), excerptEnd)]))
		w.keepEnds([]byte(whole[min(len(whole), max(excerptEnd, len(whole)-excerptEnd)):]))
		w.text.Reset()
		_ = w.call.charge(-len(whole), true) // less always fits
	}
	w.keepEnds(chunk)
	return len(chunk), nil
}

func (w *output) keepEnds(chunk []byte) {
	n := min(len(chunk), excerptEnd-len(w.head))
	w.head, w.tail = append(w.head, chunk[:n]...), append(w.tail, chunk[n:]...)
	if extra := len(w.tail) - excerptEnd; extra > 0 {
		w.tail = w.tail[extra:]
	}
}

// collect puts the output in the reply, or behind a handle.
func (w *output) collect(trim bool, data *string, handle *abi.Handle) (err error) {
	whole, cut := w.text.String(), false
	switch {
	case w.err != nil && !w.spare:
		whole = ""
	case w.err != nil && len(w.head)+len(w.tail) == w.size: // the other stream took the room
		whole, w.err = string(w.head)+string(w.tail), nil
	case w.err != nil:
		// Whole lines only, since a secret that was cut in two could not be masked.
		head := w.head[:bytes.LastIndexByte(w.head, '\n')+1]
		_, tail, _ := bytes.Cut(w.tail, []byte("\n"))
		whole, cut, w.err = fmt.Sprintf("%s[%d bytes are left out]\n%s", head, w.size-len(head)-len(tail), tail), true, nil
	}
	if trim {
		whole = strings.TrimRight(whole, "\r\n")
	}
	switch {
	case cut:
		*handle, err = w.call.keep(excerpt(strings.ToValidUTF8(whole, "\ufffd")))
	case w.kept:
		*handle, err = w.call.keep(text(whole))
	default:
		*data = whole
	}
	return err
}

// errTooLoud is for output that would have been read.
func errTooLoud(status int) error {
	return &abi.Error{
		Code:    abi.ErrTooLarge.Code,
		Message: fmt.Sprintf("the command ran to its end, with the status %d, but printed more than %d MiB, which is the limit for output that is read", status, maxHeld>>20),
		Remedy:  "send the output to a file, or do not register it",
	}
}
