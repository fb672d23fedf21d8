package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/problem"
)

// ErrNeedsTerminal means that [Shell.BecomeOnTerminal] may succeed instead. No
// password has been tried.
var ErrNeedsTerminal = errors.New("a terminal is required")

// An Identity says how to turn into another user.
type Identity struct {
	Method, User, Password, Exe string
	Flags                       []string
	Shell                       string
}

// command returns a command that replaces the shell with one of the identity's.
func (id Identity) command(prompt, ready string, terminal bool) (string, error) {
	words, err := id.words(prompt, ready, terminal)
	return "exec " + Join(words...), err
}

// words returns the program and arguments that start a shell of the identity's,
// which prints ready first. A session of its own keeps a command's "kill 0" from
// sudo. Nothing in it uses $, which "sudo -i" would expand early.
func (id Identity) words(prompt, ready string, terminal bool) ([]string, error) {
	sh := id.Shell
	if !madeOf(sh, pathMarks) {
		sh = Quote(sh)
	}
	inner := "echo " + ready + "; if command -v setsid >/dev/null; then setsid " + sh + "; else " + sh + "; fi; exit"
	words := append([]string{cmp.Or(id.Exe, id.Method)}, id.Flags...)
	// Ansible's usual flags forbid a prompt, which is how a password is asked for.
	words = slices.DeleteFunc(words, func(w string) bool { return w == "-n" || w == "--non-interactive" || w == "-S" && id.Method == "sudo" })
	switch id.Method {
	case "sudo":
		if !terminal {
			words = append(words, "-S")
		}
		words = append(words, "-p", prompt, "-u", id.User, "--", id.Shell, "-c", inner)
	case "doas":
		if !terminal {
			words = append(words, "-n") // it would count its failure to ask as a wrong password
		}
		words = append(words, "-u", id.User, "--", id.Shell, "-c", inner)
	case "su":
		words = append(words, id.User, "-c", "exec "+Join(id.Shell, "-c", inner))
	default:
		return nil, problem.New("become method %q is not supported", id.Method).Fix("use sudo, su or doas")
	}
	// An Exe such as "sudo su -" is several words.
	return append(strings.Fields(words[0]), words[1:]...), nil
}

// Become turns a new shell into one of another user.
func (s *Shell) Become(ctx context.Context, id Identity, patience time.Duration) error {
	talk := newDialogue(id)
	command, err := id.command(talk.prompt, talk.ready, false)
	if err != nil {
		return err
	}
	s.Feed(strings.NewReader(talk.begin() + command + "\n"))
	return talk.run(ctx, s, s, patience)
}

// BecomeOnTerminal is [Shell.Become] for a method that insists on a terminal.
// A terminal would mangle data and merge the outputs, so the method runs in a
// second sh, on terminal, and s only relays three named pipes to it.
func (s *Shell) BecomeOnTerminal(ctx context.Context, terminal *Stream, id Identity, patience time.Duration) error {
	s.terminal = terminal
	talk := newDialogue(id)
	command, err := id.command(talk.prompt, talk.ready, true)
	if err != nil {
		return err
	}
	s.Send(Request{Text: `_dscratch && mkfifo -m 600 "$_dbase.i" "$_dbase.o" "$_dbase.e" 2>&1 && printf %s "$_dbase"; _dend` + "\n"})
	if err := s.Begin(ctx, patience); err != nil {
		return err
	}
	var base Tail
	if reply, err := s.Reply(ctx, &base, patience); err != nil || reply.Status != 0 {
		return cmp.Or(err, base.explain(errors.New("no folder on the target can hold a named pipe")))
	}
	s.Feed(strings.NewReader(`{ exec 7>"$_dbase.i" 8<"$_dbase.o" 9<"$_dbase.e"; rm -f "$_dbase".?; ` +
		`cat <&8 7>&- 9<&- & _da=$!; exec 8<&- 3<&0; cat <&9 >&4 7>&- & _db=$!; exec 9<&- 4>&-; ` +
		`cat <&3 >&7 & exec 7>&-; wait $_da $_db; exit; }` + "\n"))
	s.id, s.defined, s.pid = token(), 0, 0

	console := New(terminal)
	defer func() { go console.discard() }()
	pipe := Quote(string(base.data))
	// The shell there stays, since a server stops reading a terminal that nobody has open.
	console.Feed(strings.NewReader("unset HISTFILE; (" + talk.begin() + command + ") <" + pipe + ".i >" + pipe + ".o 2>" + pipe + ".e; exit\n"))
	return talk.run(ctx, s, console, patience)
}

// discard drops all output until the end.
func (s *Shell) discard() {
	for s.await(context.Background(), 0) == nil {
		s.stdout.pending, s.stderr.pending = nil, nil
	}
	s.Close()
}

// A dialogue answers a become method's request for a password, once.
type dialogue struct {
	Identity
	prompt, ready, start string
	answered             bool
}

func newDialogue(id Identity) *dialogue {
	return &dialogue{Identity: id, prompt: "[" + token() + "] password:", ready: token(), start: token()}
}

// begin returns a command that marks where the login's noise ends.
func (d *dialogue) begin() string { return "echo " + d.start + " >&2; " }

var (
	// Only sudo can be told its prompt. Others ask in the target's language, but
	// always with a colon at the end of an unfinished line.
	anyPrompt     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\n]{2,}(: |：\s?|(?i:password):)\z`) })
	wantsTerminal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)must have a tty|a tty is required|must be run from a terminal|a terminal is required|doas: (authentication|authorization) required`)
	})
)

// asks reports whether text ends in a prompt. A colon may also be where a
// message such as "su: failure" was split, so the caller must let it settle.
func (d *dialogue) asks(text []byte) bool {
	return bytes.HasSuffix(text, []byte(d.prompt)) || anyPrompt().Match(text)
}

// busyboxPrompt is how BusyBox's su asks, on stdout and in every language.
const busyboxPrompt = "Password: "

// run waits for s to print ready. Prompts come on its outputs, or on console.
func (d *dialogue) run(ctx context.Context, s, console *Shell, patience time.Duration) error {
	const settle = 100 * time.Millisecond
	var said Tail
	var typed, printed output
	if console != s {
		typed = console.stdout
	}
	timeout := time.After(patience)
	for started := false; ; {
		if _, ok := s.stdout.scan([]byte(d.ready), &printed); ok {
			s.became, s.stderr.pending = true, nil
			return nil
		}
		if !started {
			_, started = s.stderr.scan([]byte(d.start), nil)
		}
		asker, from := s, &s.stderr
		if !started || !d.asks(from.pending) {
			asker, from = console, &typed
		}
		if d.Method == "su" && bytes.HasSuffix(printed.pending, []byte(busyboxPrompt)) {
			asker, from = s, &printed
		}
		var settled <-chan time.Time
		if bytes.HasSuffix(from.pending, []byte(d.prompt)) {
			settled = time.After(0)
		} else if started && d.asks(from.pending) {
			settled = time.After(settle)
		}
		select {
		case chunk, open := <-s.stdout.chunks:
			s.stdout.add(chunk, open)
		case chunk, open := <-s.stderr.chunks:
			s.stderr.add(chunk, open)
		case chunk, open := <-typed.chunks:
			typed.add(chunk, open)
		case <-settled:
			from.pending = nil
			if err := d.answer(asker); err != nil {
				return err
			}
		case <-s.stream.Exited:
			err := s.await(ctx, 0)
			for err == nil {
				err = s.await(ctx, 0)
			}
			if _, lost := s.stream.Status(); lost != nil || (!started && !bytes.Contains(s.stderr.pending, []byte(d.start))) {
				_, _ = said.Write(s.stderr.pending)
				return said.explain(err)
			}
			_, _ = said.Write(bytes.ReplaceAll(s.stderr.pending, []byte(d.start), nil))
			return d.refusal(said.String(), console != s)
		case <-timeout:
			_, _ = said.Write(s.stderr.pending)
			return said.explain(fmt.Errorf("%s did not start a shell for %s within %v", d.Method, d.User, patience))
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if len(s.stderr.pending)+len(typed.pending)+len(printed.pending) > maxPending {
			return ErrGarbled
		}
	}
}

// ErrWrongPassword is the cause of a failure that trying again would repeat, and
// that counts against the account.
var ErrWrongPassword = errors.New("the password is wrong")

type wrongPassword string

func (w wrongPassword) Error() string { return "Incorrect " + string(w) + " password" }
func (wrongPassword) Unwrap() error   { return ErrWrongPassword }

func (d *dialogue) answer(to *Shell) error {
	const remedy = "pass --ask-become-pass, or set ansible_become_password"
	switch {
	case d.answered:
		return problem.New("%w", wrongPassword(d.Method)).Fix(remedy)
	case d.Password == "":
		return problem.New("Missing %s password", d.Method).Fix(remedy)
	case strings.ContainsAny(d.Password, "\r\n"):
		return problem.New("the %s password has a line break", d.Method).Fix("remove it, for example with the trim filter")
	}
	d.answered = true
	to.Feed(strings.NewReader(d.Password + "\n"))
	return nil
}

// refusal explains why the method ended without starting a shell.
func (d *dialogue) refusal(said string, onTerminal bool) error {
	switch {
	case !d.answered && !onTerminal && wantsTerminal().MatchString(said):
		return ErrNeedsTerminal
	case !d.answered && d.Password == "" && strings.Contains(said, "password is required"):
		return d.answer(nil)
	case d.answered && (strings.Contains(said, "uthentication fail") || strings.Contains(said, "incorrect password")):
		return d.answer(nil)
	}
	return problem.New("%s could not become %s: %s", d.Method, d.User, cmp.Or(said, "it gave no reason")).
		Fix("check that the login user may run %s as %s through %s", d.Shell, d.User, d.Method)
}
