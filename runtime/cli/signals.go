package cli

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/drover-run/drover/runtime/internal/show/output"
)

// An interrupt turns Ctrl-C into the end of a command. While hosts are being
// changed, the first only stops new tasks, and the second cancels the rest.
type interrupt struct {
	stopped context.Context // done at the first
	stop    context.CancelFunc
	cancel  context.CancelFunc
	gentle  atomic.Bool
	hint    atomic.Pointer[string] // how to resume
	signals chan os.Signal
	pipes   chan os.Signal
}

func watchSignals() (context.Context, *interrupt) {
	i := &interrupt{signals: make(chan os.Signal, 2), pipes: make(chan os.Signal, 1)}
	ctx, cancel := context.WithCancel(context.Background())
	i.cancel = cancel
	i.hint.Store(new(string))
	i.stopped, i.stop = context.WithCancel(ctx)
	signal.Notify(i.signals, os.Interrupt, syscall.SIGTERM)
	// Catching SIGPIPE makes a write to a closed pipe an ordinary error. Ignoring
	// it would too, but the commands of local tasks would inherit that.
	signal.Notify(i.pipes, syscall.SIGPIPE)
	return ctx, i
}

// announce starts acting on signals, and says on screen what it does.
func (i *interrupt) announce(screen *output.Screen) {
	go func() {
		if _, open := <-i.signals; open && i.gentle.Load() {
			i.stop()
			screen.Notice(strings.TrimSuffix("\nStopping once the running tasks finish. Press Ctrl-C again to kill them.\n"+*i.hint.Load(), "\n"))
			<-i.signals
		}
		signal.Stop(i.signals) // one more kills drover itself
		i.cancel()
	}()
}

func (i *interrupt) close() {
	signal.Stop(i.signals)
	signal.Stop(i.pipes)
	close(i.signals)
}
