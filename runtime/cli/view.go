package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/output"
)

// A view is how a run is shown and reported.
type view struct {
	mode      outputMode
	junit     string
	profile   bool
	finishers []output.Finisher
}

// An outputMode is the value of --output. Unset, it goes by where output leads.
type outputMode string

func (m *outputMode) Type() string   { return "string" }
func (m *outputMode) String() string { return string(*m) }

func (m *outputMode) Set(v string) error {
	if v != "live" && v != "plain" && v != "json" {
		return errors.New("give live, plain or json")
	}
	*m = outputMode(v)
	return nil
}

func (a *app) viewFlags(flags *pflag.FlagSet, options *engine.Options) {
	flags.Var(&a.view.mode, "output", "the `form` of output: live, plain or json (default live on a terminal, else plain)")
	flags.BoolVar(&options.Stream, "stream", false, "show what commands print, as they print it")
	flags.BoolVar(&a.view.profile, "profile", false, "end with the slowest tasks and hosts, and the time lost at barriers")
	flags.StringVar(&a.view.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
}

// printers returns the consumers of a run's events that flags and settings ask for.
func (a *app) printers(s *config.Settings, options engine.Options, onlyLists bool) ([]output.Printer, error) {
	v := &a.view
	if onlyLists {
		return nil, v.refuseForList(options)
	}
	if v.mode == "live" && !a.screen.IsTerminal() {
		return nil, exit{exitUsage, problem.New("--output live needs a terminal").Fix("give plain or json")}
	}
	var printers []output.Printer
	add := func(f output.Finisher) { printers, v.finishers = append(printers, f), append(v.finishers, f) }
	switch results := output.NewPrinter(a.screen, s, options.Check); {
	case v.mode == "json":
		add(output.NewJSON(a.screen, s.Verbosity > 0))
	// A log is searched by host, so it needs a line for each.
	case v.mode == "live" || v.mode == "" && a.screen.IsTerminal() && !a.linked && s.LogPath == "":
		add(output.NewLive(a.screen, results, time.Now))
	default:
		printers = append(printers, results)
	}
	if v.profile || slices.ContainsFunc(s.Callbacks, isProfiler) {
		add(output.NewProfile(a.screen, time.Now))
	}
	if v.junit != "" {
		file, err := createReport(v.junit, "<?xml")
		if err != nil {
			return nil, problem.Locate(problem.Pos{File: "--junit"}, err)
		}
		// It goes first, so that the others hear if it can't be written.
		report := output.NewJUnit(file, a.secrets)
		printers, v.finishers = append(printers, report), slices.Insert(v.finishers, 0, output.Finisher(report))
	}
	return printers, nil
}

func isProfiler(callback string) bool {
	name := config.ShortName(callback)
	return name == "profile_tasks" || name == "timer"
}

func (v *view) refuseForList(options engine.Options) error {
	var flag string
	switch {
	case v.mode == "json":
		flag = "--output json"
	case v.junit != "":
		flag = "--junit"
	case v.profile:
		flag = "--profile"
	case options.Stream:
		flag = "--stream"
	default:
		return nil
	}
	return exit{exitUsage, problem.New("%s is for a run, and this command line runs nothing", flag).Fix("leave it out")}
}

// finish ends the printers, and returns the exit code.
func (a *app) finish(code int) int {
	for _, f := range a.view.finishers {
		if err := f.Finish(code); err != nil {
			a.showError(err)
			code = max(code, exitError)
		}
	}
	return code
}

// createReport replaces a file only if it starts as a report does, since a slip on
// the command line could name a playbook. Only the user may read it, since it has
// what tasks printed.
func createReport(path, start string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !startsWith(path, start) {
		return nil, problem.New("%s exists, and is not a report", path).Fix("name another file, or remove that one")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, private)
	if err != nil {
		return nil, problem.New("cannot write the report: %w", err).Fix("name a file in a folder that you may write to")
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		_ = file.Chmod(private) // some file systems have no modes
	}
	return file, nil
}

func startsWith(path, start string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	found := make([]byte, len(start))
	_, err = io.ReadFull(file, found)
	return err == nil && bytes.Equal(found, []byte(start))
}
