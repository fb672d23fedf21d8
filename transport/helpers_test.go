package transport_test

import (
	"bytes"
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A target is a session with this same machine, so tests can look at it directly.
type target struct {
	*testing.T
	dialer  *transport.Dialer
	session transport.Session
	become  *transport.Become
	dir     string
	// powerShell marks a session that has no modes, owners, signals, special files or
	// jobs, and whose own language is not sh. Package windowstest has its side of those.
	powerShell bool
	// uutils marks one whose utilities, in Debian 12's release, refuse names that are not
	// UTF-8 and the times of a link that leads nowhere.
	uutils bool
}

func newTarget(t *testing.T, o transport.Options, open func(*transport.Dialer) (transport.Session, error)) *target {
	t.Helper()
	d := transport.NewDialer(o)
	session, err := open(d)
	must(t, err)
	t.Cleanup(func() {
		session.Close()
		d.Close()
	})
	return (&target{dialer: d, session: session}).within(t)
}

func process(t *testing.T, p transport.Process) *target {
	t.Helper()
	return newTarget(t, transport.Options{}, func(d *transport.Dialer) (transport.Session, error) { return d.Process(p), nil })
}

func overSSH(t *testing.T, s transport.SSH) *target {
	t.Helper()
	return newTarget(t, transport.Options{}, func(d *transport.Dialer) (transport.Session, error) { return d.SSH(s) })
}

func member(f *testenv.Fleet, i int) transport.SSH {
	return transport.SSH{Host: f.Addresses[i], Port: f.Port, KeyFile: f.KeyFile, Args: f.Args()}
}

// within returns the target for a subtest, with an empty folder.
func (x *target) within(t *testing.T) *target {
	dir := testenv.PublicDir(t)
	must(t, os.Chmod(dir, 0o777))
	return &target{t, x.dialer, x.session, x.become, dir, x.powerShell, x.uutils}
}

func (x *target) as(b transport.Become) *target {
	other := *x
	other.become = &b
	return &other
}

func (x *target) try(ops ...transport.Op) error {
	ctx, cancel := context.WithTimeout(x.Context(), time.Minute)
	defer cancel()
	for _, op := range ops {
		if e, ok := op.(*transport.Exec); ok && x.powerShell && e.Shell == "" {
			e.Shell = "/bin/sh"
		}
	}
	return x.session.Do(ctx, x.become, ops...)
}

func (x *target) do(ops ...transport.Op) {
	x.Helper()
	must(x.T, x.try(ops...))
}

// sh runs a script that must succeed, and returns its trimmed output.
func (x *target) sh(script string) string {
	x.Helper()
	var stdout, stderr bytes.Buffer
	op := &transport.Exec{Exec: abi.Exec{Script: script, Dir: x.dir}, Stdout: &stdout, Stderr: &stderr}
	if x.do(op); op.Err != nil || op.Status != 0 {
		x.Fatalf("%s: %v, status %d: %s", script, op.Err, op.Status, &stderr)
	}
	return strings.TrimSpace(stdout.String())
}

func (x *target) path(name string) string { return x.dir + "/" + name }

// mode returns the attributes that set one, if the session has modes.
func (x *target) mode(mode uint32) abi.Attrs {
	if x.powerShell {
		return abi.Attrs{}
	}
	return abi.Attrs{Mode: new(int(mode))}
}

// put writes a file through the session, so that its user owns it.
func (x *target) put(name, data string, mode uint32) string {
	x.Helper()
	op := &transport.Write{Write: abi.Write{Path: x.path(name), Attrs: x.mode(mode)}, Content: text(data)}
	x.do(op)
	must(x.T, op.Err)
	return op.Path
}

func (x *target) wantFile(name, data string, mode uint32) {
	x.Helper()
	got, err := os.ReadFile(x.path(name))
	must(x.T, err)
	var stat syscall.Stat_t
	must(x.T, syscall.Stat(x.path(name), &stat))
	if string(got) != data || !x.powerShell && uint64(stat.Mode)&0o7777 != uint64(mode) {
		x.Errorf("%q has mode %o and %d bytes %.40q; want %o and %d bytes %.40q", name, stat.Mode&0o7777, len(got), got, mode, len(data), data)
	}
}

func (x *target) names() (names []string) {
	x.Helper()
	entries, err := os.ReadDir(x.dir)
	must(x.T, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// wantOnly checks that nothing else, such as a temporary file, is in the folder.
func (x *target) wantOnly(names ...string) {
	x.Helper()
	if slices.Sort(names); !slices.Equal(x.names(), names) {
		x.Errorf("the folder holds %q, want %q", x.names(), names)
	}
}

func (x *target) roundTrips(work func()) int {
	_, before := x.dialer.Stats()
	work()
	_, after := x.dialer.Stats()
	return after - before
}

// pid waits for a command to have written a process's number to a file.
func (x *target) pid(name string) (pid int) {
	x.Helper()
	eventually(x.T, name+" is written", func() bool {
		data, _ := os.ReadFile(x.path(name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 0
	})
	return pid
}

// daemon is pid for a process that the test must end itself.
func (x *target) daemon(name string) int {
	x.Helper()
	pid := x.pid(name)
	x.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	return pid
}

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

// run runs a script here, for a test's set-up.
func run(t *testing.T, script string) {
	t.Helper()
	if out, err := exec.Command("/bin/sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

type text string

func (t text) Open() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(string(t))), nil }
func (t text) Size() int64                  { return int64(len(t)) }

// streamed is content that need not be as long as it claims.
type streamed struct {
	size int64
	open func() io.Reader
}

func (s streamed) Open() (io.ReadCloser, error) { return io.NopCloser(s.open()), nil }
func (s streamed) Size() int64                  { return s.size }

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

func sum(data string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(data))) }

// linked returns a folder of links, by these names, to one program.
func linked(t *testing.T, program string, names ...string) string {
	dir := testenv.PublicDir(t)
	for _, name := range names {
		must(t, os.Symlink(program, filepath.Join(dir, name)))
	}
	return dir
}
