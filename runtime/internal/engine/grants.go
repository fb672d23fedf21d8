package engine

import (
	"errors"

	"github.com/drover-run/drover/runtime/internal/playbook"
)

// ungranted refuses the plugins that lack a grant, before any play begins.
func (r *run) ungranted(books []*playbook.Playbook) error {
	var errs []error
	for _, book := range books {
		for _, written := range book.Plays {
			errs = append(errs, r.UngrantedPlay(written), r.UngrantedTasks(written.Top()))
		}
	}
	return errors.Join(errs...)
}
