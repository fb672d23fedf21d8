// Package output shows a run to the operator. Make one [Screen], through which
// everything is written, and give a run's events to a [Printer].
//
// It only consumes events, so nothing here can change or stop a run. Whatever
// the text's source, it reaches the terminal as text: control characters are
// written out as escapes.
package output

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A colour is the parameters of an SGR escape sequence.
type colour string

const (
	plain   colour = ""
	bold    colour = "1"
	red     colour = "0;31"
	green   colour = "0;32"
	yellow  colour = "0;33"
	cyan    colour = "0;36"
	grey    colour = "1;30"
	alarm   colour = "1;31"
	magenta colour = "1;35"
)

var tints = [...]colour{event.OK: green, event.Changed: yellow, event.Skipped: cyan, event.Failed: red, event.Unreachable: alarm}

// Lines wait this long for company, so that a long loop costs few writes.
const (
	flushDelay = 20 * time.Millisecond
	flushSize  = 64 << 10
)

// A Screen is standard output and standard error, kept in order. Goroutines may
// share it. A write that fails is dropped, so a closed pipe never ends a run.
type Screen struct {
	// Origins gives an error's place a line of its own too, where ansible-lint looks for it.
	Origins bool

	mu       sync.Mutex
	out, err io.Writer
	log      io.Writer
	colours  struct{ out, err bool }
	width    int
	pending  []byte
	timer    *time.Timer
	warned   map[string]bool
	broken   error
	reserved bool // standard output is for data alone

	footer      footer
	beforeAside func() // set before any question is asked
}

// NewScreen returns a Screen without colour.
func NewScreen(stdout, stderr io.Writer) *Screen {
	s := &Screen{out: stdout, err: stderr, width: 79, warned: map[string]bool{}}
	columns, _ := s.size()
	s.width = max(s.width, columns-1)
	return s
}

// UseColour colours what goes to a terminal or, if forced, everything.
func (s *Screen) UseColour(force bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.colours.out, s.colours.err = force || isTerminal(s.out), force || isTerminal(s.err)
}

// CopyTo also writes each line to log, after the time and without colour.
func (s *Screen) CopyTo(log io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = log
}

// A span is text in one colour.
type span struct {
	colour colour
	text   string
}

// Println writes a line to standard output.
func (s *Screen) Println(text string) { s.line(span{plain, text}) }

// PrintLines is Println for each of lines.
func (s *Screen) PrintLines(lines []string) {
	for _, line := range lines {
		s.Println(line)
	}
}

// Raw writes data to standard output unchanged, and to no log.
func (s *Screen) Raw(data []byte) error {
	err := s.Flush()
	if err == nil {
		_, err = s.stdout().Write(data)
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// Warn writes a warning to standard error, unless the same one already was.
func (s *Screen) Warn(text string) {
	s.mu.Lock()
	again := s.warned[text]
	s.warned[text] = true
	s.mu.Unlock()
	if !again {
		s.errorLine(span{magenta, "[WARNING]: " + text})
	}
}

// Error writes an error to standard error.
func (s *Screen) Error(text string) { s.errorLine(span{red, "[ERROR]: " + text}) }

// Fail writes each of the errors that err joins, after masking it, and nothing for nil. A
// place is given from the current folder.
func (s *Screen) Fail(err error, mask func(string) string) {
	switch err := err.(type) { //nolint:errorlint // what wraps these has more to say
	case nil:
	case problem.Ending:
		s.Fail(err.Err, mask)
	case interface{ Unwrap() []error }:
		for _, err := range err.Unwrap() {
			s.Fail(err, mask)
		}
	default:
		text := fromHere(mask(err.Error()))
		if p, ok := errors.AsType[*problem.Problem](err); ok && s.Origins && p.Pos.Line > 0 {
			first, rest, _ := strings.Cut(text, "\n")
			text = strings.TrimSuffix(fmt.Sprintf("%s\nOrigin: %s:%d:1\n%s", first, p.Pos.File, p.Pos.Line, rest), "\n")
		}
		s.Error(text)
	}
}

// Message writes a message to standard error, if it matters at this verbosity.
func (s *Screen) Message(m event.Message, verbosity int) {
	if m.From != "" {
		m.Text = m.From + ": " + m.Text
	}
	switch {
	case m.Level == event.Warning:
		s.Warn(m.Text)
	case m.Level == event.Notice || verbosity > 0:
		s.Notice(m.Text)
	}
}

// Notice writes a line about drover itself to standard error.
func (s *Screen) Notice(text string) { s.errorLine(span{plain, text}) }

// Write passes what another program tells the user on to standard error.
func (s *Screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(text) > 0 {
		s.writeError(appendText(nil, string(text)))
	}
	return len(text), nil
}

func (s *Screen) line(spans ...span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(spans)
	if s.reserved {
		s.writeError(appendLine(nil, spans, s.colours.err))
	} else {
		s.queue(spans)
	}
}

// reserve keeps standard output for [Screen.data].
func (s *Screen) reserve() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reserved = true
}

func (s *Screen) data(line string) { s.dataLine(span{plain, line}) }

func (s *Screen) dataLine(spans ...span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(spans)
	s.queue(spans)
}

func (s *Screen) queue(spans []span) {
	idle := len(s.pending) == 0
	s.pending = appendLine(s.pending, spans, s.colours.out)
	switch {
	case len(s.pending) >= flushSize:
		s.flush(false)
	case s.timer == nil:
		s.timer = time.AfterFunc(flushDelay, func() { _ = s.Flush() })
	case idle:
		s.timer.Reset(flushDelay)
	}
}

func (s *Screen) errorLine(spans ...span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(spans)
	s.writeError(appendLine(nil, spans, s.colours.err))
}

func (s *Screen) writeError(text []byte) {
	s.flush(true)
	_, _ = s.err.Write(text)
	s.footer.midLine = text[len(text)-1] != '\n'
	s.flush(false)
}

func (s *Screen) record(spans []span) {
	if s.log == nil {
		return
	}
	if text := strings.Trim(string(appendLine(nil, spans, false)), "\n"); text != "" {
		fmt.Fprintf(s.log, "%s p=%d | %s\n", time.Now().Format("2006-01-02 15:04:05,000"), os.Getpid(), text)
	}
}

// Flush writes what is waiting. It returns the first error that standard output
// ever gave.
func (s *Screen) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush(false)
	return s.broken
}

func (s *Screen) flush(withoutFooter bool) {
	s.footer.midLine = s.footer.midLine && len(s.pending) == 0
	if output := s.footer.around(s.pending, withoutFooter); len(output) > 0 && s.broken == nil {
		_, s.broken = s.out.Write(output)
	}
	s.pending = s.pending[:0]
}

func appendLine(line []byte, spans []span, coloured bool) []byte {
	for _, part := range spans {
		if !coloured || part.colour == plain {
			line = appendText(line, part.text)
			continue
		}
		// Each line is coloured alone, for pagers and CI logs.
		for text := range strings.Lines(part.text) {
			text, ended := strings.CutSuffix(text, "\n")
			line = append(append(append(line, "\x1b["...), part.colour...), 'm')
			line = append(appendText(line, strings.TrimSuffix(text, "\r")), "\x1b[0m"...)
			if ended {
				line = append(line, '\n')
			}
		}
	}
	return append(line, '\n')
}

// Text returns text with its control characters escaped, for what must bypass a
// Screen, such as a prompt.
func Text(text string) string { return string(appendText(nil, text)) }

// appendText escapes as JSON does, so that JSON stays valid.
func appendText(line []byte, text string) []byte {
	done := 0
	for i, r := range text {
		switch {
		case r >= ' ' && r < 0x7f || r == '\n' || r == '\t' || r == '\r' && strings.HasPrefix(text[i:], "\r\n"):
		case unicode.IsControl(r):
			line = fmt.Appendf(append(line, text[done:i]...), `\u%04x`, r)
			done = i + utf8.RuneLen(r)
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			line = utf8.AppendRune(append(line, text[done:i]...), utf8.RuneError)
			done = i + 1
		}
	}
	return append(line, text[done:]...)
}

// ShortPlace gives a place from the current folder, if it is under it.
func ShortPlace(pos problem.Pos) string { return fromHere(pos.String()) }

// fromHere takes the current folder off the start of text.
func fromHere(text string) string {
	if dir, err := localpath.Current(); err == nil && dir != "/" {
		return strings.TrimPrefix(text, dir+"/")
	}
	return text
}

func (s *Screen) banner(title string) {
	title = strings.TrimSpace(title)
	s.Println("\n" + title + " " + strings.Repeat("*", max(3, s.width-utf8.RuneCountInString(title))))
}
