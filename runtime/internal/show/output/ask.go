package output

import (
	"context"
	"os"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/prompt"
)

// An asker puts questions below what was printed.
type asker struct {
	screen  *Screen
	stopped context.Context
	console func() *prompt.Console
}

func (a asker) Ask(ctx context.Context, question string, echo bool) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.stopped, cancel)()
	defer a.screen.Aside()()
	return a.console().Ask(ctx, Text(question), echo)
}

// Prompter asks a run's questions until stopped is done, if standard input is a terminal
// or piped is set.
func (s *Screen) Prompter(stopped context.Context, piped bool) prompt.Prompter {
	console := prompt.NewConsole(os.Stdin, os.Stderr)
	if piped {
		console = console.OrPipe()
	}
	return asker{s, stopped, func() *prompt.Console { return console }}
}

// SecretPrompter asks for passwords until stopped is done. It prefers the terminal itself,
// since standard input may carry data.
func (s *Screen) SecretPrompter(stopped context.Context) prompt.Prompter {
	return asker{s, stopped, sync.OnceValue(func() *prompt.Console {
		tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
		if err != nil {
			return prompt.NewConsole(os.Stdin, os.Stderr).OrPipe()
		}
		return prompt.NewConsole(tty, tty) // it stays open, for the command's next question
	})}
}
