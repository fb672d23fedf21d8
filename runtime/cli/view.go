package cli

import (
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
	flags.Var(choice(&v.Output, "live", "plain", "json"), "output", "the `form` of output: live, plain or json (default live on a terminal, else plain)")
	flags.BoolVar(&a.request.Stream, "stream", false, "show what commands print, as they print it")
	flags.BoolVar(&v.Profile, "profile", false, "end with the slowest tasks and hosts, and the time lost at barriers")
	flags.StringVar(&v.JUnit, "junit", "", "also write the results to this `file`, as JUnit XML")
}

// runPrinter returns what shows a run, in the form that flags and settings ask for.
func (a *app) runPrinter(s *config.Settings) (output.Printer, error) {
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
	switch results := output.NewPrinter(a.screen, s, r.Check); {
	case v.Output == "json":
		return a.finishing(output.NewJSON(a.screen, s.Verbosity > 0)), nil
	case v.Output == "" && s.PythonStdout():
		return output.NewAside(a.screen, s), nil
	case config.ShortName(s.StdoutCallback) == "json":
		return results, nil
	// A log is searched by host, so it needs a line for each.
	case v.Output == "live" || v.Output == "" && a.screen.IsTerminal() && !a.request.AsAnsible && s.LogPath == "":
		return a.finishing(output.NewLive(a.screen, results, time.Now)), nil
	default:
		return results, nil
	}
}

// finishing returns f, which [app.finish] will end.
func (a *app) finishing(f output.Finisher) output.Printer {
	a.finishers = append(a.finishers, f)
	return f
}

// reports returns the other consumers of a run's events that flags and settings ask for.
func (a *app) reports(s *config.Settings, mask runtime.Mask) (printers []output.Printer, _ error) {
	r, v := &a.request, a.request.Command
	if v.Profile || slices.ContainsFunc(s.Callbacks, isProfiler) {
		printers = append(printers, a.finishing(output.NewProfile(a.screen, time.Now)))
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
	a.finishers = nil
	return code
}
