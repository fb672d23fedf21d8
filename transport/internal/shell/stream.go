package shell

import (
	"bytes"
	"io"
)

// A Stream is a process on the target, as some carrier presents it.
type Stream struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader // on a terminal, Stderr is empty
	// Exited is closed when the process has ended or can no longer be reached.
	// Its children may hold the outputs open for longer.
	Exited <-chan struct{}
	// Status may be called after Exited. It fails if the end was not seen.
	Status func() (int, error)
	// Kill tries to kill the process and its group. A server may refuse.
	Kill func()
	// Close lets go of the process without killing it.
	Close func()
	// Peer is the server's address and host key, if the carrier knows them.
	Peer string
}

// An output is one of a stream's two, read ahead so that waiting for it can be
// given up.
type output struct {
	chunks  chan []byte // nil once drained
	pending []byte
}

// pump reads until the end, or until closed. A chunk is valid until the next is
// received. Buffers are large only while data is flowing, as most shells idle.
func pump(r io.Reader, closed <-chan struct{}) output {
	const small, large = 1 << 10, 64 << 10
	chunks := make(chan []byte)
	go func() {
		defer close(chunks)
		var buffers [2][]byte
		for i, size := 0, small; ; {
			if len(buffers[i]) != size {
				buffers[i] = make([]byte, size)
			}
			n, err := r.Read(buffers[i])
			if n > 0 {
				select {
				case chunks <- buffers[i][:n]:
				case <-closed:
					return
				}
				i = 1 - i
			}
			if err != nil {
				return
			}
			if size = large; n < small {
				size = small
			}
		}
	}()
	return output{chunks: chunks}
}

func (o *output) add(chunk []byte, open bool) {
	if !open {
		o.chunks = nil
	}
	o.pending = append(o.pending, chunk...)
}

// Write makes an output of what [output.scan] passes over in another.
func (o *output) Write(p []byte) (int, error) {
	o.add(p, true)
	return len(p), nil
}

// scan gives w what precedes the next marker, and returns the rest of the
// marker's line. If that is still to come, it keeps only what may be its start.
func (o *output) scan(marker []byte, w io.Writer) (line string, found bool) {
	data, rest, found := bytes.Cut(o.pending, marker)
	if !found {
		tail := max(0, len(data)-len(marker))
		if i := bytes.LastIndexByte(data[tail:], marker[0]); i >= 0 && bytes.HasPrefix(marker, data[tail+i:]) {
			data = data[:tail+i]
		}
	}
	if len(data) > 0 && w != nil {
		_, _ = w.Write(data) // a reply is read to its end regardless; see [Shell.Reply]
	}
	if text, after, whole := bytes.Cut(rest, []byte{'\n'}); whole {
		o.pending = after
		return string(text), true
	}
	o.pending = o.pending[:copy(o.pending, o.pending[len(data):])]
	return "", false
}
