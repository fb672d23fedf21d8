package runtime

import (
	"cmp"
	"context"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/target/connect"
)

// A passwordSource is the two ways to give one password.
type passwordSource struct {
	ask               bool
	file              string
	askFrom, fileFrom string // the settings' origins
}

// passwords gets the login and become passwords from where settings say.
func (c Caller) passwords(ctx context.Context, s *config.Settings) (p connect.Passwords, err error) {
	login := passwordSource{s.AskPass, s.ConnectionPasswordFile, s.Origin("ask_pass"), s.Origin("connection_password_file")}
	if p.Connection, err = c.password(ctx, login, "SSH password: "); err != nil {
		return p, err
	}
	question, same := "BECOME password: ", ""
	if s.AskPass && s.BecomeAskPass && c.Passwords != nil {
		question, same = "BECOME password[defaults to SSH password]: ", p.Connection
	}
	become := passwordSource{s.BecomeAskPass, s.BecomePasswordFile, s.Origin("become_ask_pass"), s.Origin("become_password_file")}
	p.Become, err = c.password(ctx, become, question)
	p.Become = cmp.Or(p.Become, same, s.BecomePassword)
	return p, err
}

func (c Caller) password(ctx context.Context, from passwordSource, question string) (string, error) {
	fileFlag := strings.HasPrefix(from.fileFrom, "--")
	switch {
	case from.ask && c.Passwords == nil && from.file == "":
		return "", problem.At(problem.Pos{File: from.askFrom}, "a password is to be asked for, and there is nobody to ask").Fix("give the password in a file")
	case c.Passwords == nil: // so the file gives it
	case from.ask && fileFlag && strings.HasPrefix(from.askFrom, "--"):
		return "", problem.Exit(problem.ExitUsage, problem.New("%s and %s give the same password", from.askFrom, from.fileFrom).Fix("use one of them"))
	case from.ask && !fileFlag:
		answer, err := c.Passwords.Ask(ctx, question, false)
		if err != nil {
			return "", problem.At(problem.Pos{File: from.askFrom}, "cannot ask for the password: %w", err).Fix("give it in a password file")
		}
		return answer, nil
	}
	if from.file == "" {
		return "", nil
	}
	return project.ReadPassword(ctx, from.file, c.Stderr)
}
