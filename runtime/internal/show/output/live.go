package output

import (
	"sync"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

const redrawEvery = 100 * time.Millisecond

// Live is the view for a terminal: results scroll by, above a footer that says
// what is being waited for.
type Live struct {
	screen *Screen
	now    func() time.Time
	ticker *time.Timer

	mu       sync.Mutex
	results  Printer
	fold     *fold // nil if results have a shape that is not folded
	progress progress
	finished bool
}

// NewLive shows results as they would, but with equal ones folded if they have the
// default shape. The screen must be a terminal.
func NewLive(screen *Screen, results Printer, now func() time.Time) *Live {
	l := &Live{screen: screen, now: now, results: results}
	if p, ok := results.(*full); ok {
		l.fold = newFold(p, &l.progress, now)
		l.results = l.fold
	}
	screen.beforeAside = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.release(0)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ticker = time.AfterFunc(redrawEvery, l.tick)
	return l
}

// Print implements [Printer].
func (l *Live) Print(e event.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.progress.note(e, l.now())
	l.results.Print(e)
}

func (l *Live) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.finished {
		l.release(holdFor)
		l.screen.setFooter(l.progress.footer(l.now()))
		l.ticker.Reset(redrawEvery)
	}
}

func (l *Live) release(age time.Duration) {
	if l.fold != nil {
		l.fold.release(age)
	}
}

// Finish implements [Finisher].
func (l *Live) Finish(int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.finished = true
	l.ticker.Stop()
	l.release(0)
	l.screen.setFooter(nil)
	return nil
}
