package store

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// maxModule is the size of the largest Wasm file that is read.
const maxModule = 128 << 20

// openProject adds the modules that are not built in. One that is named for this
// run takes the place of a pinned one of the same name, and has its grants.
func (s *Store) openProject() error {
	dir := filepath.Dir(s.options.Config)
	lock, grants := &Lock{}, map[string]abi.Grants{}
	if s.options.Config != "" {
		var err error
		if lock, err = ReadLock(dir); err != nil {
			return err
		}
		if grants, err = ReadGrants(s.options.Config); err != nil {
			return err
		}
	}
	for _, path := range s.options.Modules {
		code, err := ReadModule(path)
		if err != nil {
			return err
		}
		name, err := ModuleName(path)
		if err != nil {
			return err
		}
		delete(lock.Modules, name)
		if _, err := s.Load(name, code, anchored(grants[name], dir)); err != nil {
			return problem.Locate(problem.Pos{File: path}, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lock.Modules)) {
		pin := lock.Modules[name]
		module := s.newModule(hostfuncs.Options{
			Name: name, Hash: pin.SHA256, Grants: anchored(grants[name], dir),
			Code: func() ([]byte, error) { return pin.Read(dir) },
		})
		if err := s.index(module, name, pin.Plugins); err != nil {
			return problem.Locate(problem.Pos{File: filepath.Join(dir, LockFile)}, err)
		}
	}
	return nil
}

// Load adds a module to the store at once. Call it before sharing the store.
func (s *Store) Load(name string, code []byte, grants abi.Grants) (*abi.Manifest, error) {
	module := s.newModule(hostfuncs.Options{
		Name: name, Hash: checksum(code), Grants: grants,
		Code: func() ([]byte, error) { return code, nil },
	})
	manifest, err := module.Manifest()
	if err != nil {
		return nil, err
	}
	if len(manifest.Plugins) == 0 {
		return nil, problem.New("the module %s declares no plugin", name).Fix("register its plugins; in Go, from an init function")
	}
	return manifest, s.index(module, name, provided(manifest))
}

// ModuleName returns the name of the module in a file: the file's, without .wasm.
func ModuleName(path string) (string, error) {
	name := strings.TrimSuffix(filepath.Base(path), ".wasm")
	if !validModuleName(name) {
		return "", problem.At(problem.Pos{File: path}, "a module is named after its file, and %q is not letters, digits, _ and -", name).Fix("rename the file")
	}
	return name, nil
}

// validModuleName admits what is safe in a path, and a bare key in TOML.
func validModuleName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// ReadModule reads a Wasm file.
func ReadModule(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readModule(f, path)
}

func readModule(r io.Reader, source string) ([]byte, error) {
	code, err := io.ReadAll(io.LimitReader(r, maxModule+1))
	if err == nil && len(code) > maxModule {
		err = fmt.Errorf("%s is larger than %d MiB, which is the limit for a module", source, maxModule>>20)
	}
	return code, err
}

func checksum(code []byte) string { return fmt.Sprintf("%x", sha256.Sum256(code)) }
