package output

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/term"
)

// A footer is lines kept below all that a [Screen] writes. The cursor rests at its
// top, not its end, so whatever else moves the cursor, such as a key or a resize,
// erasing the footer never takes a line of output with it.
type footer struct {
	text    []byte // draws it, and returns to its top
	shown   []byte // the text that is on the screen
	asides  int    // questions being asked
	midLine bool   // another program's last line is unfinished
}

// These are spelt out because the libraries that name them import go-runewidth,
// which fills a table of all Unicode at every start.
const (
	eraseFooter = "\r\x1b[J"
	cursorUp    = "\r\x1b[%dA"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// IsTerminal reports whether standard output can show a [Live] view.
func (s *Screen) IsTerminal() bool { return isTerminal(s.stdout()) }

func (s *Screen) stdout() io.Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out
}

// size returns that of standard output, or zeros.
func (s *Screen) size() (columns, rows int) {
	if f, ok := s.stdout().(*os.File); ok {
		if columns, rows, err := term.GetSize(int(f.Fd())); err == nil {
			return columns, rows
		}
	}
	return 0, 0
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

func (s *Screen) setFooter(lines [][]span) {
	columns, rows := s.size()
	if columns == 0 {
		columns, rows = 80, 24
	}
	lines = lines[:min(len(lines), max(0, rows-2))]

	s.mu.Lock()
	defer s.mu.Unlock()
	var text []byte
	for _, spans := range lines {
		for i := range spans {
			spans[i].text = oneLine.Replace(spans[i].text)
		}
		line := bytes.TrimSuffix(appendLine(nil, spans, s.colours.out), []byte("\n"))
		text = append(append(text, '\n'), displaywidth.Options{ControlSequences: true}.TruncateString(string(line), columns-1, "...")...)
	}
	if len(lines) > 0 {
		text = fmt.Appendf(text, cursorUp, len(lines))
	}
	s.footer.text = text
	s.flush(false)
}

// Aside shows all that is waiting and takes the footer away, so that a question
// can be asked, until back is called.
func (s *Screen) Aside() (back func()) {
	if s.beforeAside != nil {
		s.beforeAside()
	}
	add := func(n int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.footer.asides += n
		s.flush(false)
	}
	add(1)
	return func() { add(-1) }
}

// around returns output with what erases the footer before it and, unless it is to
// stay away, what draws it after.
func (f *footer) around(output []byte, away bool) []byte {
	wanted := f.text
	if away || f.asides > 0 || f.midLine {
		wanted = nil
	}
	if len(output) == 0 && bytes.Equal(wanted, f.shown) {
		return nil
	}
	if len(f.shown) > 0 {
		output = append([]byte(eraseFooter), output...)
	}
	f.shown = wanted
	return append(output, wanted...)
}
