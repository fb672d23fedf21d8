package sandbox

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"time"
)

// A module's folder in the cache holds its [skeleton], and wazero's cache with one
// entry: the whole module's machine code, under the skeleton's key. The folder
// appears complete or not at all. Whatever goes wrong with it, the module is
// compiled instead, so no error here is worth reporting.

const (
	skeletonFile = "skeleton.wasm"
	sumFile      = "checksum"
	// uncheckedHead covers the table of functions at the start of an entry. wazero
	// has a checksum for the machine code, but would jump by a damaged table.
	uncheckedHead = 1 << 20
	// keepFor is how long the folders of other modules, most of them earlier
	// builds, outlive their compilation.
	keepFor = 30 * 24 * time.Hour
)

// Version belongs in the name of a cache folder. Its number changes with what
// [harden] and [skeleton] do, and the rest with wazero.
func Version() string {
	version := "-2"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" {
				version += "-" + dep.Version
			}
		}
	}
	return version
}

// A sound folder is one that is complete and undamaged.
type sound struct {
	bones []byte
	entry string
	info  fs.FileInfo // of entry
}

func inspect(dir string) (s sound, ok bool) {
	all := entries(dir)
	if len(all) != 1 {
		return s, false
	}
	var err, statErr error
	s.entry = all[0]
	s.info, statErr = os.Stat(s.entry)
	if s.bones, err = os.ReadFile(filepath.Join(dir, skeletonFile)); err != nil || statErr != nil {
		return s, false
	}
	want, _ := os.ReadFile(filepath.Join(dir, sumFile))
	sum, err := checksum(s.bones, s.entry)
	return s, err == nil && bytes.Equal(sum, want)
}

// untouched reports whether the folder still has its one entry, and the very same.
func (s sound) untouched(dir string) bool {
	now, err := os.Stat(s.entry)
	return err == nil && len(entries(dir)) == 1 &&
		os.SameFile(now, s.info) && now.Size() == s.info.Size() && now.ModTime().Equal(s.info.ModTime())
}

// Cached reports whether the program's folder in the cache is complete and undamaged.
func (p *Program) Cached() bool {
	_, ok := inspect(p.CacheDir)
	return ok
}

// loadCached returns nil unless the cache has the module, undamaged.
func loadCached(o Options) *Program {
	if o.CacheDir == "" {
		return nil
	}
	found, ok := inspect(o.CacheDir)
	if !ok {
		return nil
	}
	p, err := compile(o, found.bones, o.CacheDir)
	// If wazero missed the entry, it was the empty bodies that got compiled: into a second
	// entry for another processor, or in place of one that another process just removed.
	if err == nil && !found.untouched(o.CacheDir) {
		p.Close()
		return nil
	}
	return p
}

// compileAndCache returns nil if the cache cannot be written or the code is bad.
func compileAndCache(o Options, code []byte) *Program {
	parent := filepath.Dir(o.CacheDir)
	if o.CacheDir == "" || os.MkdirAll(parent, 0o700) != nil {
		return nil
	}
	dir, err := os.MkdirTemp(parent, "new-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir)
	p, err := compile(o, code, dir)
	if _, beaten := inspect(o.CacheDir); beaten { // another process was quicker, and a third may be reading
		return p
	}
	if err == nil && graft(o, code, dir) == nil && os.RemoveAll(o.CacheDir) == nil && os.Rename(dir, o.CacheDir) == nil {
		prune(parent)
	}
	return p
}

// graft moves the one entry in dir to the skeleton's key, which it learns by
// having wazero compile the skeleton too.
func graft(o Options, code []byte, dir string) error {
	whole := entries(dir)
	bones, err := skeleton(code)
	if err != nil {
		return err
	}
	p, err := compile(o, bones, dir)
	if err != nil {
		return err
	}
	defer p.Close()
	added := slices.DeleteFunc(entries(dir), func(path string) bool { return slices.Contains(whole, path) })
	if len(whole) != 1 || len(added) != 1 {
		return errors.New("wazero keeps no machine code on this platform")
	}
	sum, err := checksum(bones, whole[0])
	return errors.Join(err, os.Rename(whole[0], added[0]),
		os.WriteFile(filepath.Join(dir, skeletonFile), bones, 0o600),
		os.WriteFile(filepath.Join(dir, sumFile), sum, 0o600))
}

// entries lists the files of machine code, which wazero keeps one folder down.
func entries(dir string) (paths []string) {
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		for _, file := range files {
			paths = append(paths, filepath.Join(dir, folder.Name(), file.Name()))
		}
	}
	return paths
}

func checksum(bones []byte, entry string) ([]byte, error) {
	f, err := os.Open(entry)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	sum.Write(bones)
	_, err = io.Copy(sum, io.LimitReader(f, uncheckedHead))
	return strconv.AppendUint(nil, uint64(sum.Sum32()), 16), err
}

func prune(parent string) {
	folders, _ := os.ReadDir(parent)
	for _, folder := range folders {
		if info, err := folder.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(parent, folder.Name()))
		}
	}
}
