package realpath

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

// resolve answers a view's questions from this machine's files.
func resolve(name string, follow bool) (entry abi.Entry, rounds int, err error) {
	for view := new(View); ; rounds++ {
		entry, err = view.Resolve(name, follow)
		unknown := view.Unknown()
		if unknown == nil {
			return entry, rounds, err
		}
		for _, name := range unknown {
			found := abi.Entry{Kind: abi.Absent}
			if found.LinkTarget, _ = os.Readlink(name); found.LinkTarget != "" {
				found.Kind = abi.Symlink
			} else if _, err := os.Lstat(name); err == nil {
				found.Kind = abi.Directory
			}
			view.Learn(name, found, nil)
		}
	}
}

func TestTheKernelAgrees(t *testing.T) {
	r, reached := rand.New(rand.NewPCG(3, 4)), 0
	random := func() (text string) {
		names := []string{"a", "b", "x", "y", "..", ".", ""}
		for range r.IntN(3) {
			text += names[r.IntN(len(names))] + "/"
		}
		return "./" + text + names[r.IntN(4)]
	}
	for range 30 {
		root, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		for _, dir := range []string{"/a/a", "/a/b", "/b/a", "/a", "/b", ""} {
			if err := os.MkdirAll(root+dir, 0o700); err != nil {
				t.Fatal(err)
			}
			for link, target := range map[string]string{"/x": random(), "/y": root + "/" + random()} {
				if err := os.Symlink(target, root+dir+link); err != nil {
					t.Fatal(err)
				}
			}
		}
		for range 100 {
			name, follow, stat := root+"/"+random(), r.IntN(2) == 0, os.Lstat
			if follow {
				stat = os.Stat
			}
			want, err := stat(name)
			if err != nil {
				continue
			}
			reached++
			entry, _, err := resolve(name, follow)
			got, _ := os.Lstat(entry.Path)
			if parent, _ := filepath.EvalSymlinks(filepath.Dir(entry.Path)); err != nil || !os.SameFile(got, want) || parent != filepath.Dir(entry.Path) {
				t.Fatalf("%s, following %v: got %s, %v", name, follow, entry.Path, err)
			}
		}
	}
	if reached < 500 {
		t.Errorf("only %d paths led anywhere", reached)
	}
}

func TestAPathWithoutLinksTakesOneRound(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	if entry, rounds, err := resolve(root+"/a/b/c", true); rounds != 1 || entry.Kind != abi.Absent || entry.Path != root+"/a/b/c" {
		t.Errorf("got %+v, %v, in %d rounds", entry, err, rounds)
	}
}
