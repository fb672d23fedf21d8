package worker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/checkout"
)

// keep saves what a slice wrote in its copy of the project, which may be the only
// copy of a backup or a generated password. It returns a warning, if there was any.
func (w *worker) keep(before *checkout.Snapshot, id string, index int) string {
	const namesShown = 10
	names, err := before.Written()
	if len(names) == 0 && err == nil {
		return ""
	}
	dir, making := keptDir(id, index)
	if err = errors.Join(err, making); making == nil {
		err = errors.Join(err, before.Move(names, dir))
	}
	list := strings.Join(names[:min(len(names), namesShown)], ", ")
	if more := len(names) - namesShown; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	fate := fmt.Sprintf("the worker %s keeps them in %s", w.Name, dir)
	if err != nil {
		fate = fmt.Sprintf("some or all are lost, since the worker %s cannot keep them: %v", w.Name, err)
	}
	return fmt.Sprintf("slice %d wrote files in its copy of the project, where no other slice or launch sees them: %s\n%s\nfix: write to an absolute path outside the project", index, list, fate)
}

// keptDir makes a private folder beside drover's journals, a new one for each attempt.
func keptDir(id string, index int) (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	parent := filepath.Join(state, "drover", "kept", id)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, fmt.Sprintf("slice%d-", index))
}
