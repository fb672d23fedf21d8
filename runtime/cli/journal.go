package cli

import "github.com/drover-run/drover/runtime/internal/journal"

// journals returns the folder of journals.
func (a *app) journals() (journal.Folder, error) {
	s, err := a.settings()
	if err != nil {
		return journal.Folder{}, err
	}
	return journal.Locate(s)
}
