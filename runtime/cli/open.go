package cli

import (
	"context"
	"os"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/project"
)

// settings loads the settings, and sets the screen up by them.
func (a *app) settings() (*config.Settings, error) {
	dir, err := localpath.Current()
	if err != nil {
		return nil, problem.New("the current folder is gone: %w", err).Fix("change to one that exists")
	}
	s, err := config.Load(config.Sources{Dir: dir, Getenv: os.Getenv, Flags: a.flags, Linked: a.linked, Survey: a.survey})
	if err != nil {
		return nil, exit{exitSettings, err}
	}
	if s.ForceColor || !s.NoColor {
		a.screen.UseColour(s.ForceColor)
	}
	for _, warning := range s.Warnings {
		a.screen.Warn(warning)
	}
	return s, nil
}

// projectOptions connects a project to the flags, the screen and the terminal.
func (a *app) projectOptions(s *config.Settings) project.Options {
	return project.Options{
		ExtraVars: a.extraVars, Plugins: a.plugins, Preload: a.preload, Survey: a.survey,
		Prompter: a.secretPrompter(), Stderr: a.screen,
		Log: func(m event.Message) { a.screen.Message(m, s.Verbosity) },
	}
}

// open loads the settings and the project, which is closed when the command ends.
func (a *app) open(ctx context.Context) (*project.Project, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	a.keepLog(s)
	p, err := project.Open(ctx, s, a.projectOptions(s))
	if err != nil {
		return nil, err
	}
	a.closers, a.mask, a.secrets = append(a.closers, p.Close), p.Mask(), p.Reader.Secrets()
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
	_, err := l.file.WriteString(l.app.secrets.Text(string(line)))
	return len(line), err
}
