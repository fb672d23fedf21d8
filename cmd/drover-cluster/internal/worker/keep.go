package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/checkout"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
)

// keep saves what a slice wrote in its copy of the project, which may be the only
// copy of a backup or a generated password. It returns a warning, if there was any.
func (w *worker) keep(before *checkout.Snapshot, id string, index int) string {
	const namesShown = 10
	names, err := before.Written()
	if len(names) == 0 && err == nil {
		return ""
	}
	lastDay := ""
	if keep := w.keepFor(); keep > 0 {
		lastDay = time.Now().Add(keep).UTC().Format(time.DateOnly)
	}
	dir, making := keptDir(id, index, lastDay)
	if err = errors.Join(err, making); making == nil {
		err = errors.Join(err, before.Move(names, dir))
	}
	list := strings.Join(names[:min(len(names), namesShown)], ", ")
	if more := len(names) - namesShown; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	fate := fmt.Sprintf("the worker %s keeps them in %s", w.Name, dir)
	if lastDay != "" {
		fate += ", and removes them after " + lastDay
	}
	if err != nil {
		fate = fmt.Sprintf("some or all are lost, since the worker %s cannot keep them: %v", w.Name, err)
	}
	return fmt.Sprintf("slice %d wrote files in its copy of the project, where no other slice or launch sees them: %s\n%s\nfix: write to an absolute path outside the project", index, list, fate)
}

// keepFor returns how long files are kept. That is 0, for ever, if the workers' file cannot tell.
func (w *worker) keepFor() time.Duration {
	file, err := config.Load(w.Config)
	if err != nil {
		return 0
	}
	return file.KeepFiles
}

// keptRoot returns the folder of all kept files, which is beside drover's journals.
func keptRoot() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "drover", "kept"), nil
}

// keptDir makes a private folder, a new one for each attempt. Its name has its last day,
// so no later setting, and no other cluster's worker, removes it before the day that was promised.
func keptDir(id string, index int, lastDay string) (string, error) {
	root, err := keptRoot()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(root, id), 0o700); err != nil {
		return "", err
	}
	name := fmt.Sprintf("slice%d-*", index)
	if lastDay != "" {
		name += "-until-" + lastDay
	}
	return os.MkdirTemp(filepath.Join(root, id), name)
}

var datedDir = regexp.MustCompile(`^[0-9a-f]{16}/slice\d+-\d+-until-(\d{4}-\d\d-\d\d)$`)

// prune removes kept files that are too old, now and then, until ctx ends.
func (w *worker) prune(ctx context.Context) {
	for {
		if root, err := keptRoot(); err == nil {
			removed, err := pruneKept(root, w.keepFor(), time.Now())
			for _, dir := range removed {
				w.log.Info("removed kept files", "folder", filepath.Join(root, dir))
			}
			if err != nil {
				w.log.Warn("cannot remove kept files", "under", root, "error", err)
			}
		}
		if sleep(ctx, time.Hour) != nil {
			return
		}
	}
}

// pruneKept removes the folders whose last day is over, unless keep has been raised since.
func pruneKept(path string, keep time.Duration, now time.Time) (removed []string, err error) {
	if keep <= 0 {
		return nil, nil
	}
	root, err := os.OpenRoot(path) // so that no link leads out of it
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer root.Close()
	dirs, err := fs.Glob(root.FS(), "*/*")
	for _, dir := range dirs {
		named := datedDir.FindStringSubmatch(dir)
		if named == nil || named[1] >= now.UTC().Format(time.DateOnly) {
			continue
		}
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || now.Sub(info.ModTime()) < keep {
			continue
		}
		if failure := root.RemoveAll(dir); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		removed = append(removed, dir)
		_ = root.Remove(filepath.Dir(dir)) // unless it holds another slice's
	}
	return removed, err
}
