package output

import (
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A Replay prints a run's stored events in the default shape, with failures laid out
// for people.
type Replay struct{ full *full }

// NewReplay returns a Replay. Those of several runs may share a screen.
func NewReplay(screen *Screen, settings *config.Settings) Replay {
	p := &full{format: format{screen: screen, settings: settings}, forReading: true, running: map[string]bool{}, itemFailed: map[string]bool{}}
	p.say = func(r event.Result, m remark) { p.print(r.Task, who(r), m) }
	return Replay{p}
}

// Print implements [Printer].
func (r Replay) Print(e event.Event) { r.full.Print(e) }

// Resume prints a title, under which the next result has its task's banner again.
func (r Replay) Resume(title string) {
	r.full.screen.line(span{bold, "\n==> " + strings.ReplaceAll(title, "\n", " ") + " <=="})
	r.full.bannered = false
}

// OmitBanner has the next event of a task printed without its banner.
func (r Replay) OmitBanner(t *event.Task) { r.full.step, r.full.bannered = t.Step, true }
