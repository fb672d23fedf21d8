package transcript

import (
	"io"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// Style says how records are printed.
type Style struct {
	Verbosity int
	Colour    bool // if the output is a terminal
}

// A Printer prints the records of one run or several, as "drover run" prints events.
type Printer struct {
	screen   *output.Screen
	settings *config.Settings
	runs     map[string]output.Replay
	last     string
}

// NewPrinter returns a Printer that writes everything to w, warnings too.
func NewPrinter(w io.Writer, style Style) *Printer {
	p := &Printer{screen: output.NewScreen(w, w), settings: config.Default(), runs: map[string]output.Replay{}}
	if p.settings.Verbosity = style.Verbosity; style.Colour {
		p.screen.UseColour(false)
	}
	return p
}

// Print prints a record of the run with a title, which it shows whenever it is another
// than the last. Records of a single run need none.
func (p *Printer) Print(title string, r Record) {
	run, known := p.runs[title]
	if !known {
		run = output.NewReplay(p.screen, p.settings)
		p.runs[title] = run
	}
	if title != p.last {
		p.last = title
		run.Resume(title)
	}
	show(p.screen, run, r)
}

// Flush writes what is waiting, which also happens by itself. It returns the output's first error.
func (p *Printer) Flush() error { return p.screen.Flush() }

func show(screen *output.Screen, run output.Replay, r Record) {
	switch {
	case r.Event != nil:
		run.Print(r.Event)
	case r.Error != "":
		screen.Error(r.Error)
	case r.Gap != "":
		screen.Warn(r.Gap)
	}
}

// Texts gives what a [Printer] would print for each record of one run, without colour
// and without the banners of tasks.
type Texts struct {
	printed strings.Builder
	screen  *output.Screen
	run     output.Replay
}

// NewTexts returns the Texts of a run.
func NewTexts(verbosity int) *Texts {
	t, settings := new(Texts), config.Default()
	t.screen, settings.Verbosity = output.NewScreen(&t.printed, &t.printed), verbosity
	t.run = output.NewReplay(t.screen, settings)
	return t
}

// Of returns the text of the run's next record, which may be empty.
func (t *Texts) Of(r Record) string {
	if _, start := r.Event.(event.TaskStart); start {
		return ""
	}
	if task := r.Task(); task != nil {
		t.run.OmitBanner(task)
	}
	show(t.screen, t.run, r)
	_ = t.screen.Flush() // a Builder never fails
	defer t.printed.Reset()
	return strings.Trim(t.printed.String(), "\n")
}
