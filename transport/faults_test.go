package transport_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func wantUnreachable(t *testing.T, err error, started bool, text string) {
	t.Helper()
	wantError(t, err, text)
	if lost, ok := errors.AsType[*transport.UnreachableError](err); !ok || lost.Started != started {
		t.Errorf("got %#v, want an UnreachableError with Started %v", err, started)
	}
}

// A wire is a TCP relay that can be cut, or can go silent.
type wire struct {
	mu     sync.Mutex
	conns  []net.Conn
	silent *atomic.Bool // for the connections so far
}

// wired returns a target behind a wire.
func wired(t *testing.T, args string) (*target, *wire) {
	f := testenv.StartFleet(t, 1)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	w := &wire{silent: new(atomic.Bool)}
	t.Cleanup(func() {
		listener.Close()
		w.cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", f.Address(0)); err == nil {
				w.join(near, far)
			}
		}
	}()
	args += fmt.Sprintf(" -o HostKeyAlias=[%s]:%d %s", f.Addresses[0], f.Port, f.Args())
	return overSSH(t, transport.SSH{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, KeyFile: f.KeyFile, Args: args}), w
}

func (w *wire) join(a, b net.Conn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.conns = append(w.conns, a, b)
	silent := w.silent
	relay := func(to, from net.Conn) {
		defer to.Close()
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			if !silent.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	go relay(a, b)
	go relay(b, a)
}

func (w *wire) cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.conns {
		conn.Close()
	}
}

func (w *wire) silence() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.silent.Store(true)
	w.silent = new(atomic.Bool)
}

// patient prints more than any pipe holds once it is told to go on.
const patient = `echo run >>runs; readlink /proc/$$/fd/2 >pipe; echo $PPID >shell; until [ -e go ]; do sleep 0.02; done; ` +
	`head -c 3000000 /dev/zero && head -c 3000000 /dev/zero >&2 && touch finished`

// wantPatientFinishes checks that it ran once, to its end, and left nothing of ours.
func (x *target) wantPatientFinishes() {
	x.Helper()
	must(x.T, os.WriteFile(x.path("go"), nil, 0o644))
	eventually(x.T, "the command finishes", func() bool { return exists(x.path("finished")) })
	x.wantNoTrace("shell", "pipe")
	equal(x.T, "the record of runs", x.sh("cat runs"), "run")
}

// wantNoTrace takes the files that name a shell's process and its stderr's pipe.
func (x *target) wantNoTrace(shellFile, pipeFile string) {
	x.Helper()
	shell, pipe := x.pid(shellFile), contents(x.T, x.path(pipeFile))
	eventually(x.T, "the shell has cleaned up", func() bool {
		files, _ := filepath.Glob(strings.TrimSuffix(pipe, ".e\n") + "*")
		return files == nil && len(sessionMembers(shell)) == 0
	})
}

func sessionMembers(leader int) (members []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 3 && fields[0] != "Z" && fields[3] == fmt.Sprint(leader) {
			members = append(members, string(stat))
		}
	}
	return members
}

func TestLostDuringCommand(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*wire){"was lost": (*wire).cut, "stopped answering": (*wire).silence} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x, w := wired(t, "-o ServerAliveInterval=1 -o ServerAliveCountMax=2")
			x.sh("true")
			done := make(chan error)
			go func() { done <- x.try(&transport.Exec{Exec: abi.Exec{Script: patient, Dir: x.dir}}) }()
			x.pid("shell")
			lose(w)
			wantUnreachable(t, <-done, true, name+", so the outcome is unknown")
			x.wantPatientFinishes()
		})
	}
}

func TestLostWhileIdle(t *testing.T) {
	t.Parallel()
	x, w := wired(t, "-o ServerAliveInterval=1 -o ServerAliveCountMax=2")
	for _, lose := range []func(*wire){(*wire).cut, (*wire).silence} {
		x.sh("true")
		lose(w)
		stat := &transport.Stat{Path: "/"}
		x.do(stat)
		equal(t, "the kind", stat.Entry.Kind, abi.Directory)
	}
	handshakes, _ := x.dialer.Stats()
	equal(t, "handshakes", handshakes, 3)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestLostDuringUpload(t *testing.T) {
	t.Parallel()
	x, w := wired(t, "")
	x.put("file", "old", 0o644)
	script := strings.Repeat("touch "+x.path("oops")+"\n", 100_000)
	content := streamed{2 * int64(len(script)), func() io.Reader {
		cut := readerFunc(func([]byte) (int, error) { w.cut(); return 0, io.EOF })
		return io.MultiReader(strings.NewReader(script), cut, strings.NewReader(script))
	}}
	wantUnreachable(t, x.try(&transport.Write{Write: abi.Write{Path: x.path("file")}, Content: content}), true, "was lost")
	eventually(t, "the temporary file is gone", func() bool { return len(x.names()) == 1 })
	x.wantFile("file", "old", 0o644)
}

func TestControllerDies(t *testing.T) {
	if dir := os.Getenv("DOOMED_DIR"); dir != "" {
		must(t, transport.NewDialer(transport.Options{}).Process(transport.Process{}).Do(t.Context(), nil, &transport.Exec{Exec: abi.Exec{Script: patient, Dir: dir}}))
		return
	}
	t.Parallel()
	x := process(t, transport.Process{})
	controller := exec.Command(os.Args[0], "-test.run=^TestControllerDies$")
	controller.Env = append(os.Environ(), "DOOMED_DIR="+x.dir)
	must(t, controller.Start())
	x.pid("shell")
	must(t, controller.Process.Kill())
	_ = controller.Wait()
	x.wantPatientFinishes()
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func TestHugeOutputTakesLittleMemory(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	x := process(t, transport.Process{})
	var printed counter
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	x.do(&transport.Exec{Exec: abi.Exec{Argv: []string{"dd", "if=/dev/zero", "bs=65536", "count=16384"}}, Stdout: &printed})
	runtime.ReadMemStats(&after)
	equal(t, "the size", printed, 1<<30)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestStalledProbe(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	must(t, os.WriteFile(bin+"/stat", []byte("#!/bin/sh\necho $$ >\"$4\"/pid; exec sleep 600\n"), 0o755))
	x := newTarget(t, transport.Options{Stall: time.Second}, func(d *transport.Dialer) (transport.Session, error) {
		return d.Process(transport.Process{Argv: []string{"env", "PATH=" + bin + ":" + os.Getenv("PATH")}}), nil
	})
	stat := &transport.Stat{Path: x.dir}
	x.do(stat)
	equal(t, "it timed out", errors.Is(stat.Err, abi.ErrTimeout), true)
	pid := x.pid("pid")
	eventually(t, "the probe is killed", func() bool { return !alive(pid) })
	equal(t, "the next output", x.sh("echo fine"), "fine")
}

func TestShellKilledByItsCommand(t *testing.T) {
	t.Parallel()
	x := process(t, transport.Process{})
	pipe := x.sh("readlink /proc/$$/fd/1")
	wantUnreachable(t, x.try(&transport.Exec{Exec: abi.Exec{Script: "kill -KILL 0"}}), true, "outcome is unknown")
	equal(t, "the next output", x.sh("rm "+strings.TrimSuffix(pipe, ".o")+"*; echo fine"), "fine")
}

func TestTargetsWordsAreSafeToPrint(t *testing.T) {
	t.Parallel()
	x := process(t, transport.Process{Argv: []string{"sh", "-c", `printf '\033[2Jno such container' >&2; exit 1`}})
	err := x.try(&transport.Exec{Exec: abi.Exec{Script: "true"}})
	wantUnreachable(t, err, false, "no such container")
	equal(t, "it has an escape", strings.Contains(err.Error(), "\x1b"), false)
}

func TestManyWritersOfOneFile(t *testing.T) {
	t.Parallel()
	appendAtOnce(process(t, transport.Process{}), 24)
}

func TestTasksOnOneHostRunSideBySide(t *testing.T) {
	t.Parallel()
	x := overSSH(t, member(testenv.StartFleet(t, 1, "MaxSessions 10"), 0))
	var tasks sync.WaitGroup
	for i := range 40 {
		// None can end before ten have begun.
		op := &transport.Exec{Exec: abi.Exec{Script: fmt.Sprintf("touch %d; until set -- *; [ $# -ge 10 ]; do sleep 0.05; done", i), Dir: x.dir}}
		tasks.Go(func() { equal(t, "the error", errors.Join(x.try(op), op.Err), nil) })
	}
	tasks.Wait()
	handshakes, _ := x.dialer.Stats()
	equal(t, "handshakes", handshakes, 1)
	equal(t, "tasks run", len(x.names()), 40)
}

func TestResetSparesOtherTasks(t *testing.T) {
	t.Parallel()
	x := overSSH(t, member(testenv.StartFleet(t, 1), 0))
	op := &transport.Exec{Exec: abi.Exec{Script: "echo $PPID >shell; until [ -e go ]; do sleep 0.02; done; exit 3", Dir: x.dir}}
	done := make(chan error)
	go func() { done <- x.try(op) }()
	shell := x.pid("shell")
	must(t, x.session.Reset(t.Context()))
	x.sh("touch go")
	must(t, <-done)
	equal(t, "the status", op.Status, 3)
	handshakes, _ := x.dialer.Stats()
	equal(t, "handshakes", handshakes, 2)
	eventually(t, "the old shell has ended", func() bool { return !alive(shell) })
}

// BSD's own stat has not been tried. This stand-in refuses -c, as that does, and
// takes the letters of its manual.
func TestOtherStat(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	must(t, os.WriteFile(bin+"/stat", []byte(`#!/bin/sh
[ "$1" = -f ] || exit 1
format=$(printf %s "$2" | sed 's/%Xp/%f/; s/%z/%s/; s/%a /%X /; s/%m /%Y /; s/%c /%Z /; s/%l/%h/; s/%k/%o/; s/%Fa/%.9X/; s/%Fm/%.9Y/; s/%Fc/%.9Z/; s/%Su/%U/; s/%Sg/%G/; s/%N/%n/')
shift 2
exec /usr/bin/stat -c "$format" "$@"
`), 0o755))
	x, gnu := process(t, transport.Process{Argv: []string{"env", "PATH=" + bin + ":" + os.Getenv("PATH")}}), process(t, transport.Process{})
	path := gnu.put("file", "data", 0o640)
	got, want := &transport.Stat{Path: path}, &transport.Stat{Path: path}
	x.do(got)
	gnu.do(want)
	equal(t, "the entry", got.Entry, want.Entry)
	equal(t, "its size", got.Entry.Size, 4)
}

func TestPathMadeDuringALook(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	must(t, os.WriteFile(bin+"/stat", []byte("#!/bin/sh\nmkdir "+bin+"/late\nexec /usr/bin/stat \"$@\"\n"), 0o755))
	x := process(t, transport.Process{Argv: []string{"env", "PATH=" + bin + ":" + os.Getenv("PATH")}})
	late := &transport.Stat{Path: bin + "/late"}
	x.do(late, &transport.Stat{Path: bin})
	equal(t, "its kind", late.Entry.Kind, abi.Absent)
}

func TestDamagedUpload(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	must(t, os.WriteFile(bin+"/cat", []byte("#!/bin/sh\nexec tr a b\n"), 0o755))
	x := process(t, transport.Process{Argv: []string{"env", "PATH=" + bin + ":" + os.Getenv("PATH")}})
	op := &transport.Write{Write: abi.Write{Path: x.put("file", "old", 0o644)}, Content: text(noise(1 << 20))}
	x.do(op)
	wantError(t, op.Err, "did not arrive as it was sent")
	x.wantFile("file", "old", 0o644)
	x.wantOnly("file")
}

func TestCancelledRaw(t *testing.T) {
	t.Parallel()
	x := process(t, transport.Process{})
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		done <- x.session.Do(ctx, nil, &transport.Exec{Exec: abi.Exec{Login: true, Script: "sleep 600 & echo $! >" + x.path("pid") + "; wait"}})
	}()
	pid := x.pid("pid")
	cancel()
	equal(t, "the error", <-done, context.Canceled)
	eventually(t, "the command is killed", func() bool { return !alive(pid) })
}

// Both readers and the end of input tell a shell to go, in any order.
func TestLostShellsLeaveNothing(t *testing.T) {
	t.Parallel()
	x, w := wired(t, "")
	var tasks sync.WaitGroup
	for i := range 8 {
		script := fmt.Sprintf("readlink /proc/$$/fd/2 >pipe%d; echo $PPID >shell%[1]d; until [ -e go ]; do sleep 0.05; done", i)
		tasks.Go(func() { _ = x.try(&transport.Exec{Exec: abi.Exec{Script: script, Dir: x.dir}}) })
		x.pid(fmt.Sprint("shell", i))
	}
	w.cut()
	tasks.Wait()
	must(t, os.WriteFile(x.path("go"), nil, 0o644))
	for i := range 8 {
		x.wantNoTrace(fmt.Sprint("shell", i), fmt.Sprint("pipe", i))
	}
}
