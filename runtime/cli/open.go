package cli

import (
	"context"
	"os"

	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
)

// settings loads the settings, and sets the screen up by them.
func (a *app) settings() (*config.Settings, error) {
	s, err := config.Given(a.request.Settings).Load(a.request.AsAnsible)
	if err != nil {
		return nil, err
	}
	a.showSecrets = s.ShowSecrets
	a.verbosity.Store(int64(s.Verbosity))
	if s.ForceColor || !s.NoColor {
		a.screen.UseColour(s.ForceColor)
	}
	for _, warning := range s.Warnings {
		a.screen.Warn(warning)
	}
	return s, nil
}

func (a *app) log(m runtime.Message) { a.screen.Message(m, int(a.verbosity.Load())) }

// openLibrary opens the request, for a caller that it connects to the screen and the terminal.
func (a *app) openLibrary(c runtime.Caller, loaded func(runtime.Loaded, *config.Settings) error) (*runtime.Project, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	a.keepLog(s)
	c.Log, c.Stderr, c.Passwords = a.log, a.screen, a.screen.SecretPrompter(a.interrupt.stopped)
	if a.request.Command.Output == "" {
		c.Stdout = os.Stdout
	}
	c.Loaded = func(l runtime.Loaded) error {
		a.mask = l.Mask.Text
		if loaded == nil {
			return nil
		}
		return loaded(l, s)
	}
	return runtime.Open(a.request, c)
}

// projectOptions connects a project to the flags, the screen and the terminal.
func (a *app) projectOptions() project.Options {
	return project.Options{Playbooks: a.request.Playbooks, ExtraVars: a.request.ExtraVars, Plugins: a.request.Plugins, Prompter: a.screen.SecretPrompter(a.interrupt.stopped), Stderr: a.screen, Log: a.log}
}

// open loads the project for a command that runs nothing. It is closed when the command ends.
func (a *app) open(ctx context.Context) (*project.Project, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	a.keepLog(s)
	p, err := project.Open(ctx, s, a.projectOptions())
	if err != nil {
		return nil, err
	}
	a.closers, a.mask = append(a.closers, p.Close), p.Reader.Secrets().Text
	return p, nil
}

// keepLog copies the screen to log_path. A log that cannot be opened is no reason
// to leave hosts as they are.
func (a *app) keepLog(s *config.Settings) {
	if s.LogPath == "" {
		return
	}
	log, err := os.OpenFile(s.LogPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		a.screen.Warn("log_path: " + err.Error())
		return
	}
	a.screen.CopyTo(maskedLog{a, log})
	a.closers = append(a.closers, func() { log.Close() })
}

// A maskedLog has no secrets even if the screen shows them. It is written line by line.
type maskedLog struct {
	app  *app
	file *os.File
}

func (l maskedLog) Write(line []byte) (int, error) {
	_, err := l.file.WriteString(l.app.mask(string(line)))
	return len(line), err
}
