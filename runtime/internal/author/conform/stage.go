package conform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/sdk/abi"
)

// patience is how many waits one trial may take. A guest may poll for as long as
// it likes, but the stage's answers never change.
const patience = 20_000

// answers are how the controller's surroundings behave in a trial.
type answers uint8

const (
	willing  answers = iota // yes, 200 and 0
	refusing                // no, 503 and 1
	broken                  // every request and program fails
)

// A stage is the controller, as a [hostfuncs.Simulation], for one trial at a time.
type stage struct {
	clock   *virtual.Clock
	answers answers
	giveUp  func()

	mu      sync.Mutex // a connection's operations run side by side
	waits   int
	skipped time.Duration // by waits that are off the clock
	offline bool          // the trial's goroutines are not the clock's
	engaged bool          // the plugin got as far as its work
	notes   []string
}

func (s *stage) play(ctx context.Context, t trial) error {
	ctx, cancel := context.WithCancel(ctx)
	s.clock, s.answers, s.giveUp = virtual.New(), t.answers, cancel
	s.waits, s.skipped, s.offline = 0, 0, false
	err := t.run(ctx)
	cancel()
	s.clock.Drain()
	return err
}

func (s *stage) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	const most = 10
	if text := fmt.Sprintf(format, args...); len(s.notes) < most && !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

func (s *stage) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Unix(1_700_000_000, 0).UTC().Add(s.clock.Elapsed() + s.skipped)
}

// wait lets d pass.
func (s *stage) wait(ctx context.Context, d time.Duration) error {
	s.mu.Lock()
	s.waits++
	s.engaged = true
	exhausted := s.waits == patience
	if s.offline {
		s.skipped += d
	}
	s.mu.Unlock()
	if exhausted {
		s.note("a trial was cut short: it was still waiting after %d operations", patience)
		s.giveUp()
	}
	if s.offline {
		return ctx.Err()
	}
	return s.clock.Sleep(ctx, d)
}

func (s *stage) Perform(ctx context.Context, op abi.Op) error {
	if sleep, ok := op.(*abi.Sleep); ok {
		return s.wait(ctx, sleep.For)
	}
	if err := s.wait(ctx, 300*time.Millisecond); err != nil {
		return err
	}
	switch op := op.(type) {
	case *abi.Ask:
		op.Approved = s.answers == willing
		return nil
	case *abi.HTTP:
		op.Status, op.Data = [...]int{willing: 200, refusing: 503, broken: 0}[s.answers], "{}"
	case *abi.Run:
		op.Status = [...]int{willing: 0, refusing: 1, broken: 0}[s.answers]
	}
	if s.answers == broken {
		return errors.New("simulated failure")
	}
	return nil
}

// Grant allows all that is simulated. The controller's folders are not.
func (s *stage) Grant(key, item string, held bool) bool {
	if key == "folders" {
		s.note("it reads the controller's folders, which the kit does not grant: what follows that is untried")
		return false
	}
	if !held {
		s.note("it used %s %.100q, which its manifest does not ask for", key, item)
	}
	return true
}

// variables are a host's. It has either all of them, as a small number, or none.
type variables struct{ value any }

func (v variables) Variable(context.Context, string) (any, bool, error) {
	return v.value, v.value != nil, nil
}
func (v variables) Fact(string) (any, bool) { return v.value, v.value != nil }
