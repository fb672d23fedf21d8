package scaffold

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/internal/problem"
)

// Project writes a small project in dir, with the schema that its playbook points
// editors at, and returns the files' names. It writes nothing if any of them exists.
func Project(dir string, schema []byte) ([]string, error) {
	const root = "templates/project/"
	files := map[string][]byte{"playbook.schema.json": schema}
	for _, name := range []string{"drover.toml", "inventory.toml", "site.toml"} {
		var err error
		if files[name], err = templates.ReadFile(root + name); err != nil {
			return nil, err
		}
	}
	names := slices.Sorted(maps.Keys(files))
	// A new drover.toml would take the place of the inventory that ansible.cfg names.
	for _, name := range append([]string{"ansible.cfg"}, names...) {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return nil, problem.At(problem.Pos{File: path}, "this file exists, so there is a project here already").Fix("name a new folder, as in drover init demo")
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, cannotWrite(err)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, cannotWrite(err)
	}
	for _, name := range names {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			_, err = file.Write(files[name])
			err = cmp.Or(err, file.Close())
		}
		if err != nil {
			return nil, cannotWrite(err)
		}
	}
	return names, nil
}

func cannotWrite(err error) error {
	return problem.New("cannot write the project: %w", err).Fix("name a folder that you may write to")
}
