// Package shell keeps a POSIX sh running on a target, and asks it things.
//
// Wrap a [Stream] that runs sh with [New], perhaps [Shell.Become] another user,
// and then repeat: [Shell.Send] a request, read each [Shell.Reply] that it
// makes, and [Shell.Finish]. After any error, Close the shell. One goroutine
// uses a Shell at a time.
//
// A request is shell text that calls the functions in lib. It is sent as the
// body of a function, so one that is cut short never runs. Replies are found by
// a marker that is random for each request and that no command can see.
package shell

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The ways in which a reply fails to come.
var (
	ErrStale   = errors.New("the shell's rights or environment are out of date") // and nothing was run
	ErrStalled = errors.New("the target stopped answering")
	ErrGarbled = errors.New("the target's answer makes no sense")
)

// An EndedError means that the shell ended, or its connection did.
type EndedError struct {
	Cause error
	Begun bool // whether it had ever read a request
}

func (e *EndedError) Error() string { return e.Cause.Error() }
func (e *EndedError) Unwrap() error { return e.Cause }

const (
	// grace is how long output may trail the end of its writer.
	grace = 300 * time.Millisecond
	// lingering is how long a command's children may keep its task from ending.
	lingering = 800 * time.Millisecond
	// maxPending bounds what one output may run ahead of the other.
	maxPending = 32 << 20
	maxNotes   = 16
)

// A Shell is one sh on a target.
type Shell struct {
	stream         *Stream
	stdout, stderr output
	closed         chan struct{}
	closeOnce      sync.Once
	sending        chan struct{} // closed when all that was sent has been written
	terminal       *Stream       // see [Shell.BecomeOnTerminal]

	id      string // names its files, and is what readers print at an end of file
	defined Library
	became  bool
	pid     int
	machine string // what it said of its machine when it began
	readers []int
	exited  time.Time // when its end was noticed

	marker  []byte
	piped   bool // the request in progress uses the pipes
	tainted bool // some process may still write to its outputs
}

// New takes over a stream on which sh reads commands.
func New(stream *Stream) *Shell {
	s := &Shell{stream: stream, closed: make(chan struct{}), sending: make(chan struct{}), id: token()}
	close(s.sending)
	s.stdout, s.stderr = pump(stream.Stdout, s.closed), pump(stream.Stderr, s.closed)
	return s
}

func token() string { return rand.Text()[:16] }

// A Request is shell text that replies through _dsay, _dend or _dran.
type Request struct {
	Text  string
	Needs Library
	// Fresh makes the shell answer [ErrStale] if the files that gave it its rights or its
	// environment have changed.
	Fresh bool
}

// Send starts a request.
func (s *Shell) Send(r Request) {
	s.marker = []byte("\x1e" + token())
	var text bytes.Buffer
	fmt.Fprintf(&text, "_dm='%s'\n", s.marker)
	if s.defined == 0 {
		fmt.Fprintf(&text, "_did=%s _dsecret=%s\n", s.id, token())
	}
	needs, run := r.Needs|core, "_drequest 3<&0 </dev/null"
	if s.piped = needs&Exec != 0; s.piped {
		needs, run = needs|pipes, "_dpiped"
	}
	if r.Fresh {
		test := "_dfreshlogin"
		if s.became {
			test = "_dfresh"
		}
		needs, run = needs|fresh, "if "+test+"; then "+run+"; else _dsay @stale; fi"
	}
	text.WriteString((needs &^ s.defined).Text())
	text.Grow(len(r.Text) + 128)
	s.defined |= needs
	// The braces keep half of the last line from running, too.
	text.WriteString("{ _drequest() {\n")
	text.WriteString(r.Text)
	text.WriteString("}; " + run + "; }\n")
	s.Feed(&text)
}

// Feed sends raw input after all that went before, and returns a channel that is
// closed when that is done.
func (s *Shell) Feed(r io.Reader) <-chan struct{} {
	previous, sending := s.sending, make(chan struct{})
	s.sending = sending
	go func() {
		<-previous
		_, _ = io.Copy(s.stream.Stdin, r) // a shell that can't be written to has ended, as the next reply shows
		close(sending)
	}()
	return sending
}

// A Reply ends one part of a request.
type Reply struct {
	Status int
	Notes  map[string]string // by their first word
}

// Reply gives w the output up to the next reply. It ignores w's errors, which w
// must keep for itself. Silence for longer than a patience other than 0 is
// [ErrStalled].
func (s *Shell) Reply(ctx context.Context, w io.Writer, patience time.Duration) (Reply, error) {
	return s.reply(ctx, w, nil, true, patience)
}

// Output is [Shell.Reply] for a command, which replies on both outputs.
func (s *Shell) Output(ctx context.Context, stdout, stderr io.Writer) (Reply, error) {
	return s.reply(ctx, stdout, stderr, false, 0)
}

func (s *Shell) reply(ctx context.Context, stdout, stderr io.Writer, stderrDone bool, patience time.Duration) (Reply, error) {
	var reply Reply
	for stdoutDone := false; ; {
		for !stdoutDone {
			line, found := s.stdout.scan(s.marker, stdout)
			if !found {
				break
			}
			var err error
			if stdoutDone, err = s.note(line, &reply); err != nil {
				return reply, err
			}
		}
		if !stderrDone {
			_, stderrDone = s.stderr.scan(s.marker, stderr)
		}
		if stdoutDone && stderrDone {
			return reply, nil
		}
		if err := s.await(ctx, patience); err != nil {
			return reply, err
		}
	}
}

// note takes in one marked line, and reports whether it ends the reply.
func (s *Shell) note(line string, reply *Reply) (last bool, err error) {
	if reply.Status, err = strconv.Atoi(line); err == nil {
		return true, nil
	}
	switch name, text, _ := strings.Cut(line, " "); name {
	case "@stale":
		return false, ErrStale
	case "@unpiped":
		s.tainted = true
	case "@readers":
		s.readers = pids(text)
	default:
		if reply.Notes == nil {
			reply.Notes = map[string]string{}
		}
		if reply.Notes[name] = text; len(reply.Notes) > maxNotes {
			return false, ErrGarbled
		}
	}
	return false, nil
}

func pids(text string) (pids []int) {
	for word := range strings.FieldsSeq(text) {
		if pid, err := strconv.Atoi(word); err == nil && pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Begin must follow each Send. After the first, it waits for the shell to
// answer, and drops the banners and other noise that came before.
func (s *Shell) Begin(ctx context.Context, patience time.Duration) error {
	var noise Tail
	for stdoutDone, stderrDone := s.pid != 0, s.pid != 0; ; {
		if !stdoutDone {
			var line string
			if line, stdoutDone = s.stdout.scan(s.marker, &noise); stdoutDone {
				line, s.machine, _ = strings.Cut(line, "=")
				found := pids(line)
				if len(found) != 1 {
					return ErrGarbled
				}
				s.pid = found[0]
			}
		}
		if !stderrDone {
			_, stderrDone = s.stderr.scan(s.marker, &noise)
		}
		if stdoutDone && stderrDone {
			return nil
		}
		if err := s.await(ctx, patience); err != nil {
			return noise.explain(err)
		}
	}
}

// await adds something to what is pending on either output.
func (s *Shell) await(ctx context.Context, patience time.Duration) error {
	if len(s.stdout.pending)+len(s.stderr.pending) > maxPending {
		return ErrGarbled
	}
	var timeout <-chan time.Time
	if patience > 0 {
		timeout = time.After(patience)
	}
	for exited := s.stream.Exited; ; {
		if !s.exited.IsZero() {
			// A daemon that never stops talking must not keep a dead shell alive.
			if exited, timeout = nil, time.After(grace); time.Since(s.exited) > lingering {
				return s.ended()
			}
		}
		if exited == nil && s.stdout.chunks == nil && s.stderr.chunks == nil {
			return s.ended()
		}
		select {
		case chunk, open := <-s.stdout.chunks:
			s.stdout.add(chunk, open)
			return nil
		case chunk, open := <-s.stderr.chunks:
			s.stderr.add(chunk, open)
			return nil
		case <-exited:
			s.exited = time.Now()
		case <-timeout:
			if exited == nil {
				return s.ended()
			}
			return fmt.Errorf("%w for %v", ErrStalled, patience)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Shell) ended() error {
	status, err := s.stream.Status()
	if err == nil {
		err = fmt.Errorf("the shell on the target ended with status %d", status)
	}
	return &EndedError{Cause: err, Begun: s.pid != 0}
}

// Finish follows a request's last reply. What a command's children print soon
// after it has ended goes to the writers, which may be nil. If one of them holds
// the outputs for longer, the shell is no longer [Shell.Usable].
func (s *Shell) Finish(ctx context.Context, stdout, stderr io.Writer) {
	if s.piped && !s.tainted {
		ctx, cancel := context.WithTimeout(ctx, lingering)
		defer cancel()
		end := []byte("\x1e" + s.id)
		for stdoutDone, stderrDone := false, false; !s.tainted; s.tainted = ctx.Err() != nil || s.await(ctx, 0) != nil {
			if !stdoutDone {
				_, stdoutDone = s.stdout.scan(end, stdout)
			}
			if !stderrDone {
				_, stderrDone = s.stderr.scan(end, stderr)
			}
			if stdoutDone && stderrDone {
				break
			}
		}
	}
	s.stdout.pending, s.stderr.pending = nil, nil
}

// Machine tells the target from others, once [Shell.Begin] has succeeded.
func (s *Shell) Machine() string { return s.stream.Peer + " " + s.machine }

// Usable reports whether the shell can take another task's request.
func (s *Shell) Usable() bool {
	select {
	case <-s.stream.Exited:
		return false
	default:
		return !s.tainted
	}
}

// KillRequest returns a request, for another shell of the same user, that kills
// what this one is running and makes it end. This one must have begun.
func (s *Shell) KillRequest() Request {
	words := strings.Trim(fmt.Sprint(append([]int{s.pid}, s.readers...)), "[]")
	return Request{Text: fmt.Sprintf("kill -USR1 %d; _dkill %s; _dend\n", s.pid, words), Needs: Kill}
}

// Quit ends an idle shell, and waits a moment for it to remove its files.
func (s *Shell) Quit() {
	if !s.tainted {
		s.Feed(strings.NewReader("_dclean=1\n"))
	}
	s.Feed(strings.NewReader("exit\n"))
	s.Await()
	s.Close()
}

// Await waits a moment for the shell to end.
func (s *Shell) Await() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for {
		select {
		case _, open := <-s.stdout.chunks:
			s.stdout.add(nil, open)
		case _, open := <-s.stderr.chunks:
			s.stderr.add(nil, open)
		case <-s.stream.Exited:
			return
		case <-ctx.Done():
			return
		}
	}
}

// Close lets go of the shell, which ends once its command has.
func (s *Shell) Close() {
	s.closeOnce.Do(func() {
		close(s.closed)
		s.stream.Close()
		if s.terminal != nil {
			s.terminal.Close()
		}
	})
}

// Run copies the outputs of a process that is no shell until it ends, closes its
// stream, and returns its status.
func Run(ctx context.Context, stream *Stream, stdout, stderr io.Writer) (int, error) {
	s := New(stream)
	defer s.Close()
	stream.Stdin.Close()
	for {
		if err := s.await(ctx, 0); ctx.Err() != nil {
			go stream.Kill() // it would block on a stalled connection
			s.Await()
			return 0, context.Cause(ctx)
		} else if err != nil {
			return stream.Status()
		}
		_, _ = stdout.Write(s.stdout.pending) // as in Reply
		_, _ = stderr.Write(s.stderr.pending)
		s.stdout.pending, s.stderr.pending = s.stdout.pending[:0], s.stderr.pending[:0]
	}
}
