package testenv

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const insideThrowaway = "DROVER_TEST_THROWAWAY"

// Throwaway runs a top-level test again as root, in a disposable copy of this
// machine where it may add users and mount things. It reports whether this is
// that second run, so begin with:
//
//	if !testenv.Throwaway(t) {
//		return
//	}
func Throwaway(t *testing.T) bool {
	t.Helper()
	if InThrowaway() {
		return true
	}
	tool := Path(t, "tools/throwaway")
	if out, err := exec.Command(tool, "true").CombinedOutput(); err != nil {
		Missing(t, "namespaces and an overlay file system", "run it as root on Linux ("+string(bytes.TrimSpace(out))+")")
	}
	self, args := again(t)
	cmd := exec.Command(tool, args...)
	cmd.Env = append(os.Environ(), "THROWAWAY_SHARE="+filepath.Dir(self)+":"+coverageDir())
	report(t, cmd)
	return false
}

// InThrowaway reports whether this is the second run of [Throwaway] or [Booted], which has none of the first's flags.
func InThrowaway() bool { return os.Getenv(insideThrowaway) != "" }

// again returns this program, and the variables and words that run t alone in it, with
// the flags of its own that it was given.
func again(t *testing.T) (self string, args []string) {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	path := "PATH=/usr/sbin:/usr/bin:/sbin:/bin:" + os.Getenv("PATH") // for tools that are not the system's
	args = []string{
		insideThrowaway + "=1", "CI=" + os.Getenv("CI"), path, Coverage(),
		self, "-test.run=^" + t.Name() + "$", "-test.v", "-test.timeout=10m", "-test.parallel=8",
	}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	return self, args
}

// report gives t the outcome of its second run.
func report(t *testing.T, second *exec.Cmd) {
	t.Helper()
	out, err := second.CombinedOutput()
	switch {
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	case !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")):
		t.Skipf("%s", out)
	}
}
