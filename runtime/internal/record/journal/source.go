package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A task that sends or reads a file of the controller's has that file's fingerprint among
// its inputs. It is replayed only if the file is as it was then, or as the run left it.

const sourceInput = "source"

// sources works out fingerprints, and again only for what has been touched since.
type sources struct {
	dir   string   // the current folder
	known sync.Map // from outside.Source to *fingerprinted
}

type fingerprinted struct {
	mu    sync.Mutex
	stamp Digest
	print string
}

func newSources() *sources {
	dir, _ := os.Getwd()
	return &sources{dir: dir}
}

// relative names a path from the current folder, if it is inside that.
func (s *sources) relative(path string) string {
	if rel, err := filepath.Rel(s.dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// fingerprint returns "" for a file that does not exist.
func (s *sources) fingerprint(of outside.Source) string {
	entry, _ := s.known.LoadOrStore(of, new(fingerprinted))
	f, _ := entry.(*fingerprinted)
	f.mu.Lock()
	defer f.mu.Unlock()
	stamp := digestBasis
	visit(of, func(path string, st *unix.Stat_t) { stamp = stamp.text(path).number(uint64(stampOf(st))) })
	if stamp != f.stamp {
		f.stamp, f.print = stamp, fingerprint(of)
	}
	return f.print
}

func stampOf(st *unix.Stat_t) Digest {
	return digestBasis.number(st.Ino).number(uint64(st.Size)).number(uint64(st.Mtim.Nano())).number(uint64(st.Ctim.Nano()))
}

// maxHashed is how many bytes of one source are read. A file that does not fit is known
// by its size and times, so that sending a large tree does not mean reading all of it.
const maxHashed = 64 << 20

func fingerprint(of outside.Source) string {
	sum, left, found := sha256.New(), int64(maxHashed), of.Pattern != ""
	visit(of, func(path string, st *unix.Stat_t) {
		found = true
		fmt.Fprintf(sum, "%q ", path[min(len(of.Path), len(path)):])
		if of.Pattern != "" {
			return
		}
		fmt.Fprintf(sum, "%o ", st.Mode)
		switch st.Mode & unix.S_IFMT {
		case unix.S_IFLNK:
			target, _ := os.Readlink(path)
			fmt.Fprintf(sum, "%q", target)
		case unix.S_IFREG:
			if st.Size > left || !copyFile(sum, path, st.Size) {
				fmt.Fprint(sum, stampOf(st))
			} else {
				left -= st.Size
			}
		}
	})
	if !found {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// copyFile reads no more than size, which for a file under /proc is nothing.
func copyFile(to io.Writer, path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = io.CopyN(to, file, size)
	return err == nil
}

// visit calls see for each part of a source, in a fixed order.
func visit(of outside.Source, see func(path string, st *unix.Stat_t)) {
	if of.Pattern == "" {
		visitTree(of.Path, nil, see)
		return
	}
	entries, _ := os.ReadDir(of.Path)
	for _, entry := range entries {
		if matches, err := filepath.Match(of.Pattern, entry.Name()); matches || err != nil {
			see(of.Path+"/"+entry.Name(), new(unix.Stat_t))
		}
	}
}

// visitTree follows links, except to one of the folders above.
func visitTree(path string, above []*unix.Stat_t, see func(string, *unix.Stat_t)) {
	st := new(unix.Stat_t)
	if unix.Lstat(path, st) != nil {
		return
	}
	if see(path, st); st.Mode&unix.S_IFMT == unix.S_IFLNK {
		if unix.Stat(path, st) != nil {
			return
		}
		see(path, st)
	}
	if st.Mode&unix.S_IFMT != unix.S_IFDIR || slices.ContainsFunc(above, func(a *unix.Stat_t) bool { return a.Dev == st.Dev && a.Ino == st.Ino }) {
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		visitTree(path+"/"+entry.Name(), append(above, st), see)
	}
}

// depend adds a source to the inputs of an item, once.
func (in *inputs) depend(w *Writer, item int, on outside.Source) {
	if w.box == nil {
		return
	}
	on.Path = w.sources.relative(on.Path)
	k := inputKey{item: item, name: sourceInput, args: digestBasis.text(on.Path).text(on.Pattern).short()}
	if in.count(k) == 0 {
		in.add(input{inputKey: k, value: sourceValue(on, w.sources.fingerprint(on))})
	}
}

func sourceValue(s outside.Source, print string) []any { return []any{s.Path, s.Pattern, print} }

func parseSource(v any) (_ outside.Source, print string) {
	list, _ := v.([]any)
	if len(list) != 3 {
		return outside.Source{}, ""
	}
	return outside.Source{Path: value.Str(list[0]), Pattern: value.Str(list[1])}, value.Str(list[2])
}

// changedSources returns, by item, a source of p's that has changed since the run
// stopped. A file that is gone has not: nothing newer is there to be sent.
func (w *Writer) changedSources(p *past) map[int]string {
	p.mu.RLock()
	defer p.mu.RUnlock()
	var changed map[int]string
	for k, in := range p.inputs {
		if k.name != sourceInput {
			continue
		}
		source, then := parseSource(in.value)
		if now := w.sources.fingerprint(source); now != "" && now != then && now != w.past.left[source] {
			if changed == nil {
				changed = map[int]string{}
			}
			changed[k.item] = max(changed[k.item], filepath.Join(source.Path, source.Pattern))
		}
	}
	return changed
}

// firstOf returns the source of the earliest item.
func firstOf(changed map[int]string) string {
	return changed[slices.Min(slices.Collect(maps.Keys(changed)))]
}

// leave records how a run that may be resumed leaves its sources, since its own tasks
// may have changed them. The Writer's lock is held.
func (w *Writer) leave() {
	for key := range w.sources.known.Range {
		source, _ := key.(outside.Source)
		encoded, _ := encodeValue(sourceValue(source, fingerprint(source)))
		w.put(w.buffer.begin(isLeft), w.private().json("value", encoded), false)
	}
}
