package runtime

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
)

// CheckSettings reports those of r's Settings that [Open] would refuse in any project:
// unknown names and bad values. It reads no file and no environment.
func (r *Request) CheckSettings() error {
	settings, err := config.Given(r.Settings).Parse()
	if err != nil {
		return problem.Exit(problem.ExitSettings, err)
	}
	return r.checkJournal(settings)
}

// checkJournal refuses a request that keeps no journal, and has settings that ask for one.
func (r *Request) checkJournal(settings *config.Settings) error {
	for name := range r.Settings {
		if r.NoJournal && (name == "journal_dir" || name == "journal" && settings.Journal) {
			return problem.Exit(problem.ExitSettings, problem.New("the setting %q is not supported here, since this run keeps no journal", name).Fix("leave it out"))
		}
	}
	return nil
}
