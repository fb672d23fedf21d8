package sandbox

import (
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
)

// A cache is one module's folder of machine code. wazero checks only a part of
// what it reads from there, and jumps to the rest, so each entry gets a checksum
// of the whole in a file beside it.
type cache struct {
	dir   string
	store wazero.CompilationCache // nil if the folder is of no use
	warm  bool
}

const (
	sumEnding = ".crc"
	// keepFor is how long the folders of other modules, most of them earlier
	// builds, outlive their compilation.
	keepFor = 30 * 24 * time.Hour
)

func openCache(dir string) cache {
	if dir == "" {
		return cache{}
	}
	c := cache{dir: dir}
	for _, entry := range c.entries() {
		if want, err := os.ReadFile(entry + sumEnding); err == nil && string(want) == checksum(entry) {
			c.warm = true
			continue
		}
		_ = os.Remove(entry + sumEnding) // it may be what is missing
		if os.RemoveAll(entry) != nil {
			return cache{}
		}
	}
	store, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil || !c.warm && !writable(dir) {
		return cache{}
	}
	c.store = store
	return c
}

// entries lists the files of machine code, which wazero keeps one folder down.
func (c cache) entries() (paths []string) {
	folders, _ := os.ReadDir(c.dir)
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(c.dir, folder.Name()))
		for _, file := range files {
			if !strings.Contains(file.Name(), ".") {
				paths = append(paths, filepath.Join(c.dir, folder.Name(), file.Name()))
			}
		}
	}
	return paths
}

// seal gives new entries their checksums. One left without is compiled again.
func (c cache) seal() {
	if c.store == nil {
		return
	}
	for _, entry := range c.entries() {
		if _, err := os.Stat(entry + sumEnding); err != nil {
			_ = os.WriteFile(entry+sumEnding, []byte(checksum(entry)), 0o600)
			c.prune()
		}
	}
}

func (c cache) prune() {
	parent := filepath.Dir(c.dir)
	siblings, _ := os.ReadDir(parent)
	for _, sibling := range siblings {
		info, err := sibling.Info()
		if path := filepath.Join(parent, sibling.Name()); err == nil && path != c.dir && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(path)
		}
	}
}

func checksum(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	defer f.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.Copy(sum, f); err != nil {
		return "unreadable"
	}
	return strconv.FormatUint(uint64(sum.Sum32()), 16)
}

func writable(dir string) bool {
	f, err := os.CreateTemp(dir, "probe.*")
	return err == nil && f.Close() == nil && os.Remove(f.Name()) == nil
}
