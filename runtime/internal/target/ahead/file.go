package ahead

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

const (
	// header begins a file of trails, and gives the version of its format.
	header = "drover hints 1\n"
	// maxFile is room for [maxTrails], after two rounds of base64.
	maxFile = 2 * maxTrails
	// keptFor is how long the file of a project that no longer runs stays.
	keptFor = 30 * 24 * time.Hour
)

// A File keeps a project's trails between runs. It is only a cache: whatever is wrong
// with it, the run goes on without.
//
// A trail holds commands that are run on trust. So the file is sealed with a key that
// only the user has, and that differs for each project and each build of the actions.
type File struct {
	Dir     string // "" for none
	Project string // all that makes two runs alike
	Build   string // of the actions that mark commands as read-only
	Keys    *seal.Keys
}

// stored is the sealed part of a file.
type stored struct {
	Questions [][]byte         `json:"questions"` // each is its label, and then its looks
	Trails    map[string][]int `json:"trails"`    // they count questions from 1, and 0 is a break
}

func (f File) path() string {
	sum := sha256.Sum256([]byte(f.Project))
	return filepath.Join(f.Dir, hex.EncodeToString(sum[:16]))
}

func (f File) purpose() string { return header + f.Build + "\n" + f.Project }

// Load gives r the trails of the last run, before it is used.
func (r *Reader) Load(f File) {
	s, _ := f.read() // empty then
	t := &r.trails
	t.last = map[string]trail{}
	for _, name := range slices.Sorted(maps.Keys(s.Trails)) {
		var steps trail
		for _, n := range s.Trails[name] {
			var e *entry
			if n > 0 && n <= len(s.Questions) && len(s.Questions[n-1]) > len(label{}) {
				text := s.Questions[n-1]
				e = t.enter(question{label(text), string(text[len(label{}):])}, name)
			}
			steps = append(steps, e)
		}
		if t.last[name] = steps; len(steps) > len(t.model) {
			t.model = steps
		}
	}
	t.size = 0 // this run's trails have room of their own
}

func (f File) read() (s stored, err error) {
	if f.Dir == "" {
		return s, os.ErrNotExist
	}
	file, err := os.OpenFile(f.path(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return s, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return s, seal.ErrDamaged
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFile))
	sealed, ok := bytes.CutPrefix(text, []byte(header))
	if err != nil || !ok {
		return s, seal.ErrDamaged
	}
	plain, err := f.Keys.OpenOwn(f.purpose(), string(sealed))
	if err == nil {
		err = json.Unmarshal(plain, &s)
	}
	return s, err
}

// Save stores the trails for the next run, without the questions that hold one of secrets.
// A host that took no part keeps its last trail.
func (r *Reader) Save(f File, secrets *secret.Set) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	all, changed := map[string]trail{}, false
	for name, h := range r.hosts {
		if len(h.left) > 0 {
			all[name], changed = h.left, changed || !slices.Equal(h.left, r.trails.last[name])
		}
	}
	if f.Dir == "" || !changed && f.young() {
		return nil
	}
	for name, steps := range r.trails.last {
		if all[name] == nil && len(all) < maxTrailed {
			all[name] = steps
		}
	}
	if len(all) == 0 {
		return nil
	}
	plain, err := json.Marshal(store(all, secrets))
	if err != nil {
		return err
	}
	sealed, err := f.Keys.SealOwn(f.purpose(), []byte(header), plain)
	if err != nil {
		return err
	}
	return f.write(sealed)
}

// young reports whether the file was written so lately that its key will last a while yet.
func (f File) young() bool {
	info, err := os.Stat(f.path())
	return err == nil && time.Since(info.ModTime()) < time.Hour
}

func store(all map[string]trail, secrets *secret.Set) stored {
	s, numbers, size := stored{Trails: map[string][]int{}}, map[*entry]int{nil: 0}, 0
	for name, steps := range all {
		if size >= maxTrails {
			break
		}
		for _, e := range steps {
			n, known := numbers[e]
			if !known && size < maxTrails && secrets.Text(e.looks) == e.looks {
				s.Questions = append(s.Questions, slices.Concat(e.label[:], []byte(e.looks)))
				n, size = len(s.Questions), size+len(e.label)+len(e.looks)
			}
			numbers[e], s.Trails[name], size = n, append(s.Trails[name], n), size+8
		}
	}
	return s
}

func (f File) write(text []byte) error {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	f.prune()
	temp, err := os.CreateTemp(f.Dir, "new-") // its mode is 0600
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(text)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), f.path())
}

func (f File) prune() {
	entries, _ := os.ReadDir(f.Dir) // none then
	for _, entry := range entries {
		ours := len(entry.Name()) == len(filepath.Base(f.path())) || strings.HasPrefix(entry.Name(), "new-")
		if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(f.Dir, entry.Name())) // another run may have
		}
	}
}
