package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/connect"
	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/project"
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

// A passwordSource is the two ways to give one password.
type passwordSource struct {
	ask               bool
	file              string
	askFrom, fileFrom string // the settings' origins
}

// passwords gets the login and become passwords from where settings say.
func (a *app) passwords(ctx context.Context, s *config.Settings) (p connect.Passwords, err error) {
	login := passwordSource{s.AskPass, s.ConnectionPasswordFile, s.Origin("ask_pass"), s.Origin("connection_password_file")}
	if p.Connection, err = a.password(ctx, login, "SSH password: "); err != nil {
		return p, err
	}
	question, same := "BECOME password: ", ""
	if s.AskPass && s.BecomeAskPass {
		question, same = "BECOME password[defaults to SSH password]: ", p.Connection
	}
	become := passwordSource{s.BecomeAskPass, s.BecomePasswordFile, s.Origin("become_ask_pass"), s.Origin("become_password_file")}
	p.Become, err = a.password(ctx, become, question)
	p.Become = cmp.Or(p.Become, same, s.BecomePassword)
	return p, err
}

func (a *app) password(ctx context.Context, from passwordSource, question string) (string, error) {
	fileFlag := strings.HasPrefix(from.fileFrom, "--")
	switch {
	case from.ask && fileFlag && strings.HasPrefix(from.askFrom, "--"):
		return "", exit{exitUsage, problem.New("%s and %s give the same password", from.askFrom, from.fileFrom).Fix("use one of them")}
	case from.ask && !fileFlag:
		answer, err := a.secretPrompter().Ask(ctx, question, false)
		if err != nil {
			return "", problem.At(problem.Pos{File: from.askFrom}, "cannot ask for the password: %w", err).Fix("give it in a password file")
		}
		return answer, nil
	case from.file != "":
		return project.ReadPassword(ctx, from.file, a.screen)
	}
	return "", nil
}
