package seal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"filippo.io/age"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/volatile"
)

// Keys are a user's age identities: the lasting one that journal_key names, and those
// in memory. Nothing is read or made before it is needed. Goroutines may share them.
type Keys struct {
	settings *config.Settings

	mu    sync.Mutex
	boxes map[string]opened // by their Key
}

type opened struct {
	box *Box
	err error
}

// From returns the keys that the settings choose.
func From(s *config.Settings) *Keys { return &Keys{settings: s, boxes: map[string]opened{}} }

// A key in memory seals for a day after it was made, and opens for three more.
const (
	sealsFor = 24 * time.Hour
	keptFor  = 4 * 24 * time.Hour
)

const lastingRemedy = "set journal_key to a file, in which drover then keeps a lasting key"

// NewBox returns a Box that these keys open, and makes a key if there is none. On a
// machine that has no place for one, the error is [volatile.ErrNone].
func (k *Keys) NewBox() (*Box, error) {
	identity, path, err := k.identity()
	if err != nil {
		return nil, err
	}
	switch first := identity.(type) {
	case *age.X25519Identity:
		return boxFor(first.Recipient())
	case *age.HybridIdentity:
		return boxFor(first.Recipient())
	}
	return nil, notAKey(path)
}

// identity returns the key to seal with, and its file.
func (k *Keys) identity() (age.Identity, string, error) {
	path, err := k.current()
	if errors.Is(err, volatile.ErrNone) {
		return nil, "", problem.New("%w to keep a key in", err).Fix(lastingRemedy)
	}
	if err = cmp.Or(err, k.checkApart(path)); err != nil {
		return nil, "", err
	}
	identities, err := readKey(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeKey(path); err == nil {
			identities, err = readKey(path)
		}
	}
	if err != nil {
		return nil, "", err
	}
	return identities[0], path, nil
}

// current returns the file of the key to seal with, which may not exist yet.
func (k *Keys) current() (string, error) {
	young := k.inMemory(sealsFor)
	switch {
	case k.settings.JournalKey != "":
		return k.settings.JournalKey, nil
	case len(young) > 0:
		return young[0], nil
	}
	dir, err := volatile.Dir(k.settings.MemoryDir)
	return filepath.Join(dir, rand.Text()+extension), err
}

const extension = ".key"

// inMemory deletes the keys whose time is up, and lists those younger than age.
func (k *Keys) inMemory(age time.Duration) (paths []string) {
	for _, dir := range volatile.Existing(k.settings.MemoryDir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || !strings.HasSuffix(entry.Name(), extension) {
				continue
			}
			// A clock that was set back must not make a key last for ever.
			switch path, old := filepath.Join(dir, entry.Name()), time.Since(info.ModTime()).Abs(); {
			case old >= keptFor:
				_ = os.Remove(path) // another run may have
			case old < age:
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Open returns the Box that has a Key, if one of the user's keys opens that.
func (k *Keys) Open(key string) (*Box, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	o, known := k.boxes[key]
	if !known {
		o.box, o.err = k.open(key)
		k.boxes[key] = o
	}
	return o.box, o.err
}

// all returns the files of the keys to open with.
func (k *Keys) all() []string {
	paths := k.inMemory(keptFor)
	if k.settings.JournalKey != "" {
		paths = append(paths, k.settings.JournalKey)
	}
	return paths
}

func (k *Keys) open(key string) (*Box, error) {
	var unreadable error
	for _, path := range k.all() {
		identities, err := readKey(path)
		if err != nil {
			unreadable = err
			continue
		}
		box, err := openBox(key, identities)
		if _, other := errors.AsType[*age.NoIdentityMatchError](err); err == nil {
			return box, nil
		} else if !other {
			return nil, ErrDamaged
		}
	}
	if unreadable != nil {
		return nil, unreadable
	}
	return nil, problem.New("the key that sealed it is not here; one in memory is gone after three to four days, or a restart").
		Fix("if it was a lasting key, name it with journal_key. For later runs, %s", lastingRemedy)
}

// checkApart refuses a key that would be backed up or archived with what it seals.
func (k *Keys) checkApart(path string) error {
	s := k.settings
	cache, _ := os.UserCacheDir()
	for _, dir := range []string{config.StateHome(), cache, s.JournalDir, s.CacheDir, s.FactCacheDir} {
		if rel, err := filepath.Rel(resolved(dir), resolved(path)); dir != "" && err == nil && filepath.IsLocal(rel) {
			return problem.At(problem.Pos{File: path}, "a key must not be in %s, where copies of that folder would have it too", dir).
				Fix("keep it outside the folders of state, caches and journals")
		}
	}
	return nil
}

// resolved returns an absolute path, with the links resolved in as much of it as exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func readKey(path string) ([]age.Identity, error) {
	info, err := os.Stat(path)
	var data []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, notAKey(path)
	case info.Mode().Perm()&0o007 != 0:
		return nil, problem.At(problem.Pos{File: path}, "every user may read or change this key").Fix("give it mode 0600")
	default:
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, problem.New("cannot read the key: %w", err).Fix("check the setting journal_key")
	}
	identities, err := age.ParseIdentities(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	if err != nil {
		return nil, notAKey(path) // age's own message may quote a part of the file
	}
	return identities, nil
}

func notAKey(path string) error {
	return problem.At(problem.Pos{File: path}, "this is not a file of age keys").Fix("name one that age-keygen wrote, or a file that does not exist yet")
}

// makeKey writes a new key, unless another run does so first.
func makeKey(path string) (err error) {
	defer func() {
		if err != nil {
			err = problem.New("cannot make a key: %w", err).Fix("set journal_key to a file in a folder that you may write to")
		}
	}()
	// A hybrid key would add 2 KiB to each sealed fact, to guard against an attack on a
	// public key that is stored nowhere but here.
	identity, err := age.GenerateX25519Identity() //nolint:staticcheck // as above
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".drover-*") // its mode is 0600
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = fmt.Fprintf(temp, "# public key: %s\n%s\n", identity.Recipient(), identity)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
