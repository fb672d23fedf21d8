package runtime

import (
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/volatile"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

// newJournal returns nil if the run has none. One that cannot be written does not stop the run.
func (p *Project) newJournal(loaded *project.Project) (w *journal.Writer) {
	if !p.settings.Journal || p.request.NoJournal {
		return nil
	}
	folder, err := journal.Locate(p.settings)
	if err == nil {
		w, err = folder.Create(p.journalOptions(loaded, p.request.flags()))
	}
	if err != nil {
		p.caller.warn("this run has no journal, so it cannot be resumed: " + err.Error())
	}
	return w
}

// journalOptions leaves out the values that a listing of runs must not show.
func (p *Project) journalOptions(loaded *project.Project, flags []journal.Flag) journal.Options {
	h := journal.Header{
		Command: "run", Operands: p.request.Playbooks, Drover: Version(),
		ExtraVars: typedVars(loaded), Plugins: loaded.Plugins.Hashes(), Forks: p.settings.Forks,
		Selection: &journal.Selection{Tags: p.settings.Tags, SkipTags: p.settings.SkipTags, LimitFiles: loaded.LimitFiles},
	}
	if p.plan != nil {
		h.Plan = p.plan.ID
	}
	if adhoc := p.request.AdHoc; adhoc != nil {
		h.Command, h.Operands = "adhoc", []string{adhoc.Pattern}
	}
	h.Flags = slices.DeleteFunc(slices.Clone(flags), func(f journal.Flag) bool {
		path, isFile := strings.CutPrefix(strings.TrimSpace(f.Value), "@")
		_, secret := config.Lookup(f.Name)
		return secret || f.Name == "args" || f.Name == "extra-vars" && (!isFile || !source.Lasting(playbook.Path(path)))
	})
	return journal.Options{Header: h, Secrets: loaded.Reader.Secrets(), Warn: p.caller.warn}
}

// typedVars names the extra variables whose values no file holds.
func typedVars(p *project.Project) []string {
	names := slices.Compact(slices.Sorted(p.ExtraVars.Names()))
	return slices.DeleteFunc(names, func(name string) bool {
		v, _ := p.ExtraVars.Find(name)
		return source.Lasting(v.Pos.File)
	})
}

// announce tells the caller that the run begins, with a journal unless w is nil.
func (p *Project) announce(loaded *project.Project, w *journal.Writer) {
	var started Started
	if w != nil {
		started = Started{ID: w.ID, Unresumable: w.Keyless, Needs: typedVars(loaded)}
		if p.plan != nil {
			started.Plan = p.plan.ID
		}
		if w.Keyless != nil && !errors.Is(w.Keyless, volatile.ErrNone) {
			p.caller.warn("the journal keeps only the audit record: " + w.Keyless.Error())
		}
	}
	if p.caller.Started != nil {
		p.caller.Started(started)
	}
}
