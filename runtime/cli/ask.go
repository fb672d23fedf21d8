package cli

import (
	"context"
	"os"
	"sync"

	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/prompt"
)

// An asker puts questions below what was printed, and gives up at Ctrl-C.
type asker struct {
	*app
	console func() *prompt.Console
}

func (a asker) Ask(ctx context.Context, question string, echo bool) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.interrupt.stopped, cancel)()
	defer a.screen.Aside()()
	return a.console().Ask(ctx, output.Text(question), echo)
}

// prompter asks a run's questions, if standard input is a terminal or piped is set.
func (a *app) prompter(piped bool) prompt.Prompter {
	console := prompt.NewConsole(os.Stdin, os.Stderr)
	if piped {
		console = console.OrPipe()
	}
	return asker{a, func() *prompt.Console { return console }}
}

// secretPrompter asks for the passwords that flags call for. It prefers the
// terminal itself, since standard input may carry data.
func (a *app) secretPrompter() prompt.Prompter {
	return asker{a, sync.OnceValue(func() *prompt.Console {
		tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
		if err != nil {
			return prompt.NewConsole(os.Stdin, os.Stderr).OrPipe()
		}
		a.closers = append(a.closers, func() { tty.Close() })
		return prompt.NewConsole(tty, tty)
	})}
}
