package hostfuncs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A guest is a module under test, with what it has logged.
type guest struct {
	*Module
	mu  sync.Mutex
	log []string
}

func newGuest(t testing.TB, code []byte, o Options) *guest {
	g := &guest{}
	o.Name, o.Hash = "test", fmt.Sprintf("%x", sha256.Sum256(code))
	o.Code = func() ([]byte, error) { return code, nil }
	o.Log = func(level abi.Level, from, text string) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.log = append(g.log, fmt.Sprintf("%s %s: %s", level, from, text))
	}
	g.Module = NewModule(o)
	t.Cleanup(func() { g.Close() })
	return g
}

var goCode = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", dir+"/guest.wasm", "./testdata/guest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	return os.ReadFile(dir + "/guest.wasm")
})

// compiling lets one test fill the cache while the others wait for it.
var compiling sync.Mutex

// goGuest returns testdata/guest as a stranger's module.
func goGuest(t testing.TB, grants abi.Grants) *guest {
	t.Helper()
	code, err := goCode()
	if err != nil {
		t.Fatal(err)
	}
	g := newGuest(t, code, Options{Grants: grants})
	compiling.Lock()
	defer compiling.Unlock()
	if _, err := g.Manifest(); err != nil {
		t.Fatal(err)
	}
	g.log = nil
	return g
}

// cCode builds testdata/hostile.c with macros.
func cCode(t testing.TB, macros ...string) []byte {
	t.Helper()
	const install = "apt-get install clang lld"
	clang, out := testenv.Tool(t, "clang", install), filepath.Join(t.TempDir(), "hostile.wasm")
	testenv.Tool(t, "wasm-ld", install)
	args := []string{"--target=wasm32", "-nostdlib", "-mbulk-memory", "-msimd128", "-w", "-Wl,--no-entry", "-o", out, "testdata/hostile.c"}
	for _, macro := range macros {
		args = append(args, "-D"+macro)
	}
	if output, err := exec.Command(clang, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	code, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func cGuest(t testing.TB, macros ...string) *guest {
	t.Helper()
	return newGuest(t, cCode(t, macros...), Options{CacheDir: t.TempDir()})
}

// A machine is a task's surroundings: this computer, and one folder on it.
type machine struct {
	dir       string
	session   transport.Session
	trips     atomic.Int32
	down      error
	becomes   bool
	windows   bool
	variables value.Dict
}

func newMachine(t testing.TB) *machine {
	dialer := transport.NewDialer(transport.Options{})
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{dir: dir, session: dialer.Process(transport.Process{Dir: dir}), variables: value.DictOf("playbook_dir", dir)}
	t.Cleanup(func() {
		m.session.Close()
		dialer.Close()
	})
	return m
}

func (m *machine) Do(ctx context.Context, ops ...transport.Op) error {
	if m.trips.Add(1); m.down != nil {
		return m.down
	}
	return m.session.Do(ctx, nil, ops...)
}

func (m *machine) Reset(ctx context.Context) error { return m.session.Reset(ctx) }
func (m *machine) Becomes() bool                   { return m.becomes }
func (m *machine) Windows() bool                   { return m.windows }
func (m *machine) Connection() string              { return "local" }

func (m *machine) Find(folder, name string) (string, error) {
	path := filepath.Join(m.dir, folder, name)
	_, err := os.Stat(path)
	return path, err
}

func (m *machine) Content(path string, _ bool) (transport.Content, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return diskFile{path, info.Size()}, nil
}

func (m *machine) Render(_ context.Context, path string, _ value.Dict) (string, error) {
	content, err := os.ReadFile(path)
	return strings.ToUpper(string(content)), err
}

func (m *machine) Variable(_ context.Context, name string) (any, bool, error) {
	v, ok := m.variables.Get(name)
	return v, ok, nil
}

func (m *machine) Fact(name string) (any, bool) { return m.variables.Get("ansible_" + name) }

// put writes files in the folder: names and contents in turn. A content that
// begins with "->" makes a link.
func (m *machine) put(t testing.TB, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(m.dir, files[i])
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(files[i+1], "->"); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(files[i+1]), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// task takes its arguments in YAML, where DIR is the folder.
func (m *machine) task(t testing.TB, args string) Task {
	t.Helper()
	given, _ := m.parse(t, args).(value.Dict)
	return Task{Args: given, Host: "here", Target: m, Project: m, Variables: m}
}

func (m *machine) parse(t testing.TB, yaml string) any {
	t.Helper()
	v, err := yamldata.Decode([]byte(strings.NewReplacer("DIR", m.dir, "\t", " ").Replace(yaml)))
	if err != nil {
		t.Fatalf("%v\n%s", err, yaml)
	}
	return v
}

// holds reports whether got has all that want has. Dicts may have further keys.
func holds(got, want any) bool {
	switch want := want.(type) {
	case value.Dict:
		d, ok := got.(value.Dict)
		for key, item := range want.All() {
			ok = ok && holds(d.At(key), item)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && holds(list[i], want[i])
		}
		return ok
	}
	return value.Equal(got, want)
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
