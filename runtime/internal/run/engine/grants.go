package engine

import (
	"errors"

	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// ungranted refuses the plugins that lack a grant, before any play begins.
func (r *run) ungranted(books []*playbook.Playbook) error {
	var errs []error
	for _, book := range books {
		for _, written := range book.Plays {
			errs = append(errs, r.project.UngrantedPlay(written), r.project.UngrantedTasks(written.Top()))
		}
	}
	return errors.Join(errs...)
}
