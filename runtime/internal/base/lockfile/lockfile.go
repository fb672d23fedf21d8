// Package lockfile reads and writes drover.lock, which pins what a project takes from
// elsewhere. Call [Read], or [Edit] to change it.
//
// Each kind of thing has a table of its own. A release may add tables and keys without a
// new version: an older one reads past them, and refuses to rewrite the file.
package lockfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
)

// Name is the file's name. It lies beside drover.toml.
const Name = "drover.lock"

const version = 1

// A Lock is the file's content.
type Lock struct {
	Version int `toml:"version"`
	// Requirements are the files that list roles and collections, if not the usual ones.
	Requirements []string          `toml:"requirements,omitempty"`
	Modules      map[string]Module `toml:"modules,omitempty"`
	Collections  map[string]Pin    `toml:"collections,omitempty"`
	Roles        map[string]Pin    `toml:"roles,omitempty"`

	dir     string
	unknown []toml.Key
}

// Read reads the lock in a folder. A missing one is empty.
func Read(dir string) (*Lock, error) {
	l := &Lock{Modules: map[string]Module{}, dir: dir}
	const remedy = `restore it from version control, or delete it and pin again with "drover install" and "drover plugin add"`
	decoded, err := toml.DecodeFile(l.Pos().File, l)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return l, nil
	case l.Version > version:
		return nil, problem.At(l.Pos(), "it has version %d, and this drover reads version %d", l.Version, version).Fix("upgrade drover")
	case err != nil:
		return nil, problem.At(l.Pos(), "%w", err).Fix(remedy)
	case l.Version != version:
		return nil, problem.At(l.Pos(), "it has no version").Fix(remedy)
	}
	for _, name := range l.Names() {
		if m := l.Modules[name]; !IsSHA256(m.SHA256) || m.File == "" || !IsName(name) {
			return nil, problem.At(l.Pos(), "the module %q has a bad name, or lacks its file or its sha256", name).Fix(remedy)
		}
	}
	for _, pins := range []map[string]Pin{l.Collections, l.Roles} {
		for name, pin := range pins {
			if !IsSHA256(pin.SHA256) {
				return nil, problem.At(l.Pos(), "%q lacks its sha256", name).Fix(remedy)
			}
		}
	}
	l.unknown = decoded.Undecoded()
	return l, nil
}

// Edit reads the lock in a folder, and writes it again unless change fails. Processes
// that edit one lock take turns.
func Edit(dir string, change func(*Lock) error) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX) // some network file systems can't, and are still usable
	l, err := Read(dir)
	if err != nil {
		return err
	}
	if len(l.unknown) > 0 {
		return problem.At(l.Pos(), "it has the key %s, which this drover does not know and would drop", l.unknown[0]).Fix("upgrade drover, or delete that key")
	}
	if err := change(l); err != nil {
		return err
	}
	l.Version = version
	content := bytes.NewBufferString("# Written by drover. Keep it under version control.\n")
	encoder := toml.NewEncoder(content)
	encoder.Indent = ""
	if err := encoder.Encode(l); err != nil {
		return err
	}
	return atomicfile.Replace(l.Pos().File, content.Bytes())
}

// Pos is the file, for an error.
func (l *Lock) Pos() problem.Pos { return problem.Pos{File: filepath.Join(l.dir, Name)} }

// Names returns the modules' names, in order.
func (l *Lock) Names() []string { return slices.Sorted(maps.Keys(l.Modules)) }

// Find returns a module's pin.
func (l *Lock) Find(name string) (Module, error) {
	m, ok := l.Modules[name]
	if !ok {
		return m, problem.New("this project has no module %q", name).Fix(`"drover plugin list" shows them`).Suggest(name, maps.Keys(l.Modules))
	}
	return m, nil
}

// IsSHA256 reports whether text is a SHA-256 in hexadecimal.
func IsSHA256(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && len(sum) == 32
}
