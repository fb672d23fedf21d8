package store

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// LockFile is the name of the file that pins a project's modules.
const LockFile = "drover.lock"

const lockVersion = 1

// A Lock is the content of a [LockFile].
type Lock struct {
	Version int            `toml:"version"`
	Modules map[string]Pin `toml:"modules"`
}

// A Pin fixes one module's content. It lists the module's plugins, so that a run
// which uses none of them need not open it.
type Pin struct {
	File    string     `toml:"file"` // from the lock's folder
	URL     string     `toml:"url,omitempty"`
	SHA256  string     `toml:"sha256"`
	Plugins []Provided `toml:"plugins"`
}

// Provided names one plugin of a module.
type Provided struct {
	Kind  abi.Kind `toml:"kind"`
	Names []string `toml:"names"` // the declared one first
}

func provided(m *abi.Manifest) []Provided {
	list := make([]Provided, len(m.Plugins))
	for i, d := range m.Plugins {
		list[i] = Provided{d.Kind, append([]string{d.Name}, d.Aliases...)}
	}
	return list
}

// ReadLock reads the lock in a folder. A missing one is empty.
func ReadLock(dir string) (*Lock, error) {
	pos, lock := problem.Pos{File: filepath.Join(dir, LockFile)}, &Lock{Modules: map[string]Pin{}}
	const remedy = `restore it from version control, or delete it and add the modules again with "drover plugin add"`
	_, err := toml.DecodeFile(pos.File, lock)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return lock, nil
	case lock.Version > lockVersion:
		return nil, problem.At(pos, "it has version %d, and this drover reads version %d", lock.Version, lockVersion).Fix("upgrade drover")
	case err != nil:
		return nil, problem.At(pos, "%w", err).Fix(remedy)
	case lock.Version != lockVersion:
		return nil, problem.At(pos, "it has no version").Fix(remedy)
	}
	for name, pin := range lock.Modules {
		if sum, err := hex.DecodeString(pin.SHA256); err != nil || len(sum) != 32 || pin.File == "" || !validModuleName(name) {
			return nil, problem.At(pos, "the module %q has a bad name, or lacks its file or its sha256", name).Fix(remedy)
		}
	}
	return lock, nil
}

func (l *Lock) write(dir string) error {
	l.Version = lockVersion
	content := bytes.NewBufferString("# Written by \"drover plugin add\". Keep it under version control.\n")
	encoder := toml.NewEncoder(content)
	encoder.Indent = ""
	if err := encoder.Encode(l); err != nil {
		return err
	}
	return replaceFile(filepath.Join(dir, LockFile), content.Bytes())
}

// Path returns the module's file, given the lock's folder.
func (p Pin) Path(dir string) string {
	if filepath.IsAbs(p.File) {
		return p.File
	}
	return filepath.Join(dir, p.File)
}

// Read returns the module's code, if it is still what was pinned.
func (p Pin) Read(dir string) ([]byte, error) {
	code, err := ReadModule(p.Path(dir))
	if err != nil {
		return nil, problem.New("%w", err).Fix(`build or restore it, or drop it with "drover plugin remove"`)
	}
	if sum := checksum(code); sum != p.SHA256 {
		return nil, problem.New("%s has changed: its SHA-256 is %s, and %s pins %s", p.Path(dir), sum, LockFile, p.SHA256).
			Fix(`if you meant it to, run "drover plugin add %s"`, p.Path(dir))
	}
	return code, nil
}

// replaceFile keeps the mode of a file that exists.
func replaceFile(path string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return atomicfile.Write(path, content, mode)
}
