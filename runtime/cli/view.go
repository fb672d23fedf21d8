package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

func (a *app) viewFlags(flags *pflag.FlagSet) {
	v := &a.request.Command
	flags.Var(checkedFlag{&v.Output, "string", checkOutput}, "output", "the `form` of output: live, plain or json (default live on a terminal, else plain)")
	flags.BoolVar(&a.request.Stream, "stream", false, "show what commands print, as they print it")
	flags.BoolVar(&v.Profile, "profile", false, "end with the slowest tasks and hosts, and the time lost at barriers")
	flags.StringVar(&v.JUnit, "junit", "", "also write the results to this `file`, as JUnit XML")
}

func checkOutput(form string) error {
	if form != "live" && form != "plain" && form != "json" {
		return errors.New("give live, plain or json")
	}
	return nil
}

// printers returns the consumers of a run's events that flags and settings ask for.
func (a *app) printers(s *config.Settings, mask runtime.Mask) ([]output.Printer, error) {
	r, v := &a.request, a.request.Command
	switch {
	case r.AdHoc != nil && v.OneLine:
		s.StdoutCallback = "oneline"
	case r.AdHoc != nil && !s.AdHocCallbacks:
		s.StdoutCallback = "minimal"
	case config.ShortName(s.StdoutCallback) == "json" && (v.Output != "" || s.Ignores(s.StdoutCallback)):
		s.StdoutCallback = "default"
	}
	if v.Output == "live" && !a.screen.IsTerminal() {
		return nil, problem.Exit(problem.ExitUsage, problem.New("--output live needs a terminal").Fix("give plain or json"))
	}
	var printers []output.Printer
	add := func(f output.Finisher) { printers, a.finishers = append(printers, f), append(a.finishers, f) }
	switch results := output.NewPrinter(a.screen, s, r.Check); {
	case v.Output == "json":
		add(output.NewJSON(a.screen, s.Verbosity > 0))
	case v.Output == "" && s.PythonStdout():
		printers = append(printers, output.NewAside(a.screen, s))
	case config.ShortName(s.StdoutCallback) == "json":
		printers = append(printers, results)
	// A log is searched by host, so it needs a line for each.
	case v.Output == "live" || v.Output == "" && a.screen.IsTerminal() && !a.request.AsAnsible && s.LogPath == "":
		add(output.NewLive(a.screen, results, time.Now))
	default:
		printers = append(printers, results)
	}
	if v.Profile || slices.ContainsFunc(s.Callbacks, isProfiler) {
		add(output.NewProfile(a.screen, time.Now))
	}
	if v.JUnit != "" {
		file, err := output.CreateReport(v.JUnit, "<?xml")
		if err != nil {
			return nil, problem.Locate(problem.Pos{File: "--junit"}, err)
		}
		// It goes first, so that the others hear if it can't be written.
		junit := output.NewJUnit(file, mask)
		printers, a.finishers = append(printers, junit), slices.Insert(a.finishers, 0, output.Finisher(junit))
	}
	if v.Tree != "" {
		if err := os.MkdirAll(v.Tree, 0o777); err != nil {
			return nil, fmt.Errorf("--tree: %w", err)
		}
		printers = append(printers, output.Tree{Dir: v.Tree, Screen: a.screen})
	}
	if s.RetryFiles {
		printers = append(printers, &output.RetryFiles{Screen: a.screen, Dir: s.RetryFilesDir, Playbooks: r.Playbooks})
	}
	return printers, nil
}

func isProfiler(callback string) bool {
	name := config.ShortName(callback)
	return name == "profile_tasks" || name == "timer"
}

// refuseForList refuses the flags that would show a run.
func (a *app) refuseForList() error {
	v := a.request.Command
	var flag string
	switch {
	case v.Output == "json":
		flag = "--output json"
	case v.JUnit != "":
		flag = "--junit"
	case v.Profile:
		flag = "--profile"
	case a.request.Stream:
		flag = "--stream"
	default:
		return nil
	}
	return problem.Exit(problem.ExitUsage, problem.New("%s is for a run, and this command line runs nothing", flag).Fix("leave it out"))
}

// finish ends the printers, and returns the exit code.
func (a *app) finish(code int) int {
	for _, f := range a.finishers {
		if err := f.Finish(code); err != nil {
			a.showError(err)
			code = max(code, problem.ExitError)
		}
	}
	return code
}
