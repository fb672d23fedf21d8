package cli

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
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
	c.Loaded = func(l runtime.Loaded) error {
		a.mask = l.Mask.Text
		if loaded == nil {
			return nil
		}
		return loaded(l, s)
	}
	return runtime.Open(a.request, c)
}

// openForRun is openLibrary for work on hosts. It adds questions and signals to c, and gives
// the events to the printer that show returns, and to the reports that the flags ask for.
func (a *app) openForRun(c runtime.Caller, show func(*config.Settings) (output.Printer, error)) (*runtime.Project, error) {
	var printers []output.Printer
	events, started := c.Events, c.Started
	c.Prompter, c.Stop = a.screen.Prompter(a.interrupt.stopped, a.request.Step), a.interrupt.stopped.Done()
	c.Events = func(e runtime.Event) {
		if events != nil {
			events(e)
		}
		for _, printer := range printers {
			printer.Print(e)
		}
	}
	c.Started = func(s runtime.Started) {
		if started != nil {
			started(s)
		}
		a.interrupt.gentle.Store(true)
	}
	return a.openLibrary(c, func(l runtime.Loaded, s *config.Settings) (err error) {
		paceCollector(l.Hosts)
		taken := !maps.EqualFunc(a.request.Settings, l.Request.Settings, slices.Equal)
		if a.request = l.Request; taken { // an earlier run's flags say how to show this one
			if s, err = a.settings(); err != nil {
				return err
			}
		}
		main, err := show(s)
		if err != nil {
			return err
		}
		reports, err := a.reports(s, l.Mask)
		printers = append([]output.Printer{main}, reports...)
		return err
	})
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
