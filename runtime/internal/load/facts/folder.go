package facts

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

const (
	// formatVersion is that of an entry: {"version": 2, "host": NAME, "facts": {…},
	// "sealed": {…}}. Version 1 has nothing sealed.
	formatVersion = 2
	// suffix keeps entries apart from Ansible's, which may be in the same folder.
	suffix = ".drover.json"
	// longestStem leaves room for the suffix in a file name of 255 bytes.
	longestStem = 200
	// lockPatience bounds the wait for another run, which holds the lock for
	// milliseconds unless it has been suspended.
	lockPatience = 10 * time.Second
)

// A folder keeps a file for each host.
type folder struct {
	path, prefix string
	timeout      time.Duration // since an entry was last written; 0 for none

	mu    sync.Mutex // this run's writers queue here, so that only one polls the lock
	stuck bool       // the lock was not had in time; later writers don't wait again
}

func (f *folder) file(host string) string {
	stem := url.PathEscape(f.prefix + host)
	if len(stem) > longestStem {
		stem = fmt.Sprintf("%s#%x", stem[:longestStem-65], sha256.Sum256([]byte(stem)))
	}
	return filepath.Join(f.path, stem+suffix)
}

// read returns a host's facts, or none if its entry is missing or has expired.
func (f *folder) read(host string) (stored, error) {
	path := f.file(host)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && f.timeout > 0 && time.Since(info.ModTime()) > f.timeout {
		return stored{}, nil
	}
	owner, found, err := decode(path)
	if err != nil || owner != host { // on some file systems, names that differ in case share a file
		return stored{}, err
	}
	return found, nil
}

func decode(path string) (host string, found stored, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", found, fmt.Errorf("%s is not a file", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", found, err
	}
	document, err := pyjson.Decode(data)
	if err != nil {
		return "", found, fmt.Errorf("%s is damaged: %w", path, err)
	}
	entry, _ := document.(value.Dict)
	version, _ := entry.At("version").(int)
	if version > formatVersion {
		return "", found, fmt.Errorf("%s has format %d, and this drover reads up to %d", path, version, formatVersion)
	}
	host, named := entry.At("host").(string)
	given, ok := entry.At("facts").(value.Dict)
	if !named || !ok || version < 1 {
		return "", found, fmt.Errorf("%s is damaged: it lacks a version, a host or facts", path)
	}
	sealed, _ := entry.At("sealed").(value.Dict)
	return host, stored{given, sealed}, nil
}

// change edits the entry as it is now, which another run may have changed since this
// one read it.
func (f *folder) change(host string, edit func(stored) (stored, error)) error {
	return f.locked(func() error {
		s, _ := f.read(host) // a damaged entry has been reported, and is replaced
		s, err := edit(s)
		if err != nil {
			return err
		}
		text, err := pyjson.Encode(value.DictOf("version", formatVersion, "host", host, "facts", s.clear, "sealed", s.sealed), pyjson.Options{})
		if err != nil {
			return err
		}
		temp, err := os.CreateTemp(f.path, ".writing-*") // its mode is 0600
		if err != nil {
			return err
		}
		_, err = temp.WriteString(text + "\n")
		if err = errors.Join(err, temp.Close()); err == nil {
			err = os.Rename(temp.Name(), f.file(host))
		}
		if err != nil {
			os.Remove(temp.Name())
		}
		return err
	})
}

func (f *folder) remove(host string) error {
	err := f.locked(func() error { return os.Remove(f.file(host)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// locked runs change while no other writer uses the folder. Where the file system
// has no locks it runs anyway: each entry stays whole, and the last writer wins.
func (f *folder) locked(change func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	for start := time.Now(); errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK); {
		if f.stuck = f.stuck || time.Since(start) > lockPatience; f.stuck {
			return fmt.Errorf("another run keeps %s locked", f.path)
		}
		time.Sleep(time.Millisecond)
	}
	f.stuck = false
	return change()
}

func (f *folder) hosts() ([]string, error) {
	files, err := os.ReadDir(f.path)
	var hosts []string
	for _, file := range files {
		stem, ok := strings.CutSuffix(file.Name(), suffix)
		if !ok {
			continue
		}
		path := filepath.Join(f.path, file.Name())
		host, _, damage := decode(path)
		if damage != nil {
			stem, _ = url.PathUnescape(stem)
			host = strings.TrimPrefix(stem, f.prefix)
		}
		if f.file(host) == path { // others have another prefix
			hosts = append(hosts, host)
		}
	}
	return hosts, err
}
