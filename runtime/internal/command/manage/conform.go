package manage

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/author/conform"
	"github.com/drover-run/drover/runtime/internal/project"
)

// Test tries a module against the ABI's rules: a pinned one, a file, or a built-in one. Only
// names one of its plugins, or is "" for all. Arguments are as name=value.
func (p Plugins) Test(ctx context.Context, source, only string, arguments []string) (err error) {
	o := conform.Options{Store: p.project.Options, Only: only}
	if o.Args, err = project.Pairs("--arg", arguments); err != nil {
		return err
	}
	if !conform.Builtin(source) {
		if source, err = p.locate(source); err != nil {
			return err
		}
	}
	broken := false
	err = conform.Check(ctx, source, o, func(v conform.Verdict) {
		broken = broken || v.Rule != ""
		p.showVerdict(v)
	})
	if err == nil && broken {
		p.screen.Println(`the rules are under "Rules" in sdk/ABI.md`)
		return problem.Exit(problem.ExitError, nil)
	}
	return err
}

func (p Plugins) showVerdict(v conform.Verdict) {
	if v.Rule == "" {
		p.screen.Println(fmt.Sprintf("ok    %s: %d trials", v.Subject, v.Trials))
	} else {
		p.screen.Println(fmt.Sprintf("FAIL  %s broke the rule %s, in the trial %q\n      %s", v.Subject, v.Rule, v.Trial, oneLine(v.Err.Error())))
	}
	if v.Args.Len() > 0 {
		p.screen.Println("      its arguments were " + value.Repr(v.Args))
	}
	for _, note := range v.Notes {
		p.screen.Println("      note: " + note)
	}
}
