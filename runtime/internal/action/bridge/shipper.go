package bridge

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Shipper runs modules on targets, and remembers what it has sent to each.
// The zero Shipper is ready. Close it when the run is over.
type Shipper struct {
	depots sync.Map // of *depot, by [Call.Account]
}

// A depot is the private folders of one user on one target. It has more than one only
// if two modules need different files of the same name.
type depot struct {
	target hostfuncs.Target
	host   string

	mu      sync.Mutex
	folders []*folder
	python  string // once discovered
}

// A folder never has a file replaced, so what a warm Python has imported from it stays right.
type folder struct {
	dir      string
	reserved map[string]*source // by name, from when a task first means to send it
	stored   map[string]bool
}

func (s *Shipper) depot(call Call, host string) *depot {
	d, _ := s.depots.LoadOrStore(call.Account, &depot{target: call.Target, host: host})
	return d.(*depot)
}

// cleanupTime is how long the end of a run waits for a host that has gone away.
const cleanupTime = 10 * time.Second

// Close removes what was sent, and warns of what it could not.
func (s *Shipper) Close(ctx context.Context, warn func(string)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	var removing sync.WaitGroup
	for _, v := range s.depots.Range {
		d := v.(*depot)
		removing.Go(func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			for _, f := range d.folders {
				if _, err := d.do(ctx, needFolder(f.dir)+"exec rm -rf "+sdk.Quote(f.dir), nil); err != nil && !errors.Is(err, errGone) {
					warn(fmt.Sprintf("The modules in %s on %s could not be removed: %v", f.dir, d.host, err))
				}
			}
		})
	}
	removing.Wait()
}

// Every folder has these two programs.
var (
	//go:embed launch.py
	launcher string
	//go:embed warm.py
	warmPython string
)

const launcherFile = "drover_launch.py"

// makeFolder prefers a place from which a binary module may run.
const makeFolder = `for need in -x -f; do
	for base in "$TMPDIR" /tmp /var/tmp "$HOME"; do
		[ -d "$base" ] && dir=$(mktemp -d "$base/drover-modules.XXXXXXXXXX") || continue
		true >"$dir/mark" && chmod 700 "$dir/mark" && [ $need "$dir/mark" ] &&
			printf %%s %s >"$dir/` + launcherFile + `" && printf %%s %s >"$dir/drover_warm.py" && printf '\0%%s' "$dir" && exit
		rm -rf "$dir"
	done
done
exit 1`

// addFolder makes a folder. The script first shares its round trip, and its output is returned.
func (d *depot) addFolder(ctx context.Context, first string) (string, error) {
	out, err := d.do(ctx, first+fmt.Sprintf(makeFolder, sdk.Quote(launcher), sdk.Quote(warmPython)), nil)
	said, dir, made := strings.Cut(out, "\x00")
	if err != nil || !made {
		return "", fmt.Errorf("make a folder for modules: %w", cmp.Or(err, errors.New("the target did not name it")))
	}
	d.folders = append(d.folders, &folder{dir: dir, reserved: map[string]*source{}, stored: map[string]bool{}})
	return said, nil
}

// place returns a folder for a module's files, and those of them that it may lack.
func (d *depot) place(ctx context.Context, files []*source) (f *folder, lacked []*source, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.IndexFunc(d.folders, func(f *folder) bool { return !slices.ContainsFunc(files, f.hasOther) })
	if i < 0 {
		if _, err := d.addFolder(ctx, ""); err != nil {
			return nil, nil, err
		}
		i = len(d.folders) - 1
	}
	f = d.folders[i]
	for _, file := range files {
		if !f.stored[file.name] {
			f.reserved[file.name], lacked = file, append(lacked, file)
		}
	}
	return f, lacked, nil
}

// hasOther reports whether file's name is taken by a different file.
func (f *folder) hasOther(file *source) bool {
	held := f.reserved[file.name]
	return held != nil && held != file && !bytes.Equal(held.packed, file.packed)
}

// confirm notes that files have reached a folder.
func (d *depot) confirm(f *folder, files []*source) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, file := range files {
		f.stored[file.name] = true
	}
}

// forget gives up a folder that is no longer on the target.
func (d *depot) forget(gone *folder) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.folders = slices.DeleteFunc(d.folders, func(f *folder) bool { return f == gone })
}

// discover returns the first of some interpreters that the target has, or "".
func (d *depot) discover(ctx context.Context, candidates []string) (found string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.python != "" {
		return d.python, nil
	}
	search := "for p in " + join(candidates) + `; do command -v "$p" && break; done; true` + "\n"
	if len(d.folders) == 0 {
		found, err = d.addFolder(ctx, search)
	} else {
		found, err = d.do(ctx, search, nil)
	}
	d.python = strings.TrimSpace(found)
	return d.python, err
}

// do runs a script that should succeed, and returns its output.
func (d *depot) do(ctx context.Context, script string, input transport.Content) (string, error) {
	out, err := execute(ctx, d.target, &transport.Exec{Exec: abi.Exec{Script: script}, Stdin: input})
	if err == nil && out.status != 0 {
		return "", fmt.Errorf("status %d: %s", out.status, strings.TrimSpace(out.stderr.String()))
	}
	return out.stdout.String(), err
}
