package transport_test

import (
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
	"github.com/drover-run/drover/transport/windowstest"
)

// overPSRP returns a target whose session is with real PowerShell, behind real OpenSSH.
func overPSRP(t *testing.T) *target {
	s := member(testenv.PowerShellFleet(t, 1), 0)
	s.Subsystem = "powershell"
	x := overSSH(t, s)
	x.powerShell = true
	return x
}

func TestPSRP(t *testing.T) {
	t.Parallel()
	suite(overPSRP(t))
}

// The other user's PowerShell is a console, so this tests that runspace too.
func TestRunAs(t *testing.T) {
	t.Parallel()
	pwsh := testenv.PowerShell(t)
	if !testenv.Throwaway(t) {
		return
	}
	addUsers(t, "other")
	for dir := filepath.Dir(pwsh[len(pwsh)-1]); dir != "/"; dir = filepath.Dir(dir) {
		must(t, os.Chmod(dir, 0o755))
	}
	login := overPSRP(t)
	x := login.as(transport.Become{Method: "runas", User: "other"})
	equal(t, "the user", x.sh("id -un"), "other")
	equal(t, "the login user", login.sh("id -un"), "root")
	x.put("file", "data", 0)
	equal(t, "the owner", x.sh("stat -c %U file"), "other")

	run(t, "chmod 640 "+x.path("file"))
	login.put("file", "root's", 0)
	equal(t, "a replaced file", x.sh("stat -c '%U %a' file"), "other 640")
	hidden := &transport.Stat{Path: t.TempDir() + "/file"}
	x.do(hidden)
	wantError(t, hidden.Err, "Permission denied")

	for want, who := range map[string]transport.Become{
		"sudo does not work": {Method: "sudo", User: "other"},
		"set become_user":    {Method: "runas"},
		"become_flags":       {Method: "runas", User: "other", Flags: "logon_type=batch"},
		"only on Windows":    {Method: "runas", User: "other", Password: password},
		"become stranger":    {Method: "runas", User: "stranger"},
	} {
		err := login.as(who).try(&transport.Stat{Path: "/"})
		wantError(t, err, want)
		_, unreachable := errors.AsType[*transport.UnreachableError](err)
		equal(t, "the host counts as unreachable", unreachable, false)
	}
	windowstest.Suite(t, windowstest.As(x.session, x.become))
}

// A gauge finds the most that the heap holds while data passes through it.
type gauge struct{ passed, most uint64 }

func (g *gauge) Write(p []byte) (int, error) {
	const interval = 4 << 20
	before := g.passed
	if g.passed += uint64(len(p)); g.passed/interval > before/interval {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.most = max(g.most, stats.HeapAlloc)
	}
	return len(p), nil
}

func TestPSRPLargeFileTakesLittleMemory(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	const size = 50_000_000
	x := overPSRP(t)
	var heap gauge
	sent, received := sha1.New(), sha1.New()
	write := &transport.Write{Write: abi.Write{Path: x.path("file")}, Content: streamed{size, func() io.Reader {
		return io.TeeReader(io.LimitReader(rand.NewChaCha8([32]byte{}), size), io.MultiWriter(sent, &heap))
	}}}
	read := &transport.Read{Read: abi.Read{Path: write.Path}, To: io.MultiWriter(received, &heap)}
	x.do(write, read)
	must(t, errors.Join(write.Err, read.Err))
	want := fmt.Sprintf("%x", sent.Sum(nil))
	equal(t, "the checksum there", x.sh("sha1sum <file"), want+"  -")
	equal(t, "the checksum back here", fmt.Sprintf("%x", received.Sum(nil)), want)
	if heap.most > size/3 {
		t.Errorf("the heap held %d bytes", heap.most)
	}
	t.Logf("at most %d bytes of heap; PowerShell's %s", heap.most, x.sh("grep VmHWM /proc/$PPID/status"))
}

func TestPSRPFaults(t *testing.T) {
	t.Parallel()
	x := overPSRP(t)
	x.sh("echo $PPID >shell")
	idle := x.pid("shell")
	must(t, syscall.Kill(idle, syscall.SIGKILL))
	eventually(t, "it has ended", func() bool { return !alive(idle) })
	x.put("file", "old", 0)

	x.sh("echo $PPID >shell")
	half := noise(2 << 20)
	content := streamed{2 * int64(len(half)), func() io.Reader {
		kill := readerFunc(func([]byte) (int, error) { return 0, cmp.Or(syscall.Kill(x.pid("shell"), syscall.SIGKILL), io.EOF) })
		return io.MultiReader(strings.NewReader(half), kill, strings.NewReader(half))
	}}
	wantUnreachable(t, x.try(&transport.Write{Write: abi.Write{Path: x.path("file")}, Content: content}), false, "PowerShell")
	x.wantFile("file", "old", 0)
	x.wantOnly("file", "shell")
}

func TestSubsystemIsNotPowerShell(t *testing.T) {
	t.Parallel()
	s := member(testenv.StartFleet(t, 1, "Subsystem absent /no/such/pwsh"), 0)
	for name, want := range map[string]string{"undeclared": "sshd_config", "absent": "status 127"} {
		s.Subsystem = name
		wantUnreachable(t, overSSH(t, s).try(&transport.Stat{Path: "/"}), false, want)
	}
}
