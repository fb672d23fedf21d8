package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Machines describes the Debian machines that tools/booted starts, each with
// systemd and sshd. The zero value is one plain machine.
type Machines struct {
	Count    int      // they are vm1, vm2..., and all are in [Inventory]
	Packages string   // a file named "packages" in a testdata folder, of what their apt can install
	Share    []string // folders in which the controller's changes last
	Layers   bool     // each sees its image, and what differs from it, in /run/layers
}

// Inventory is where the controller of [Machines] finds them listed.
const Inventory = "/run/inventory"

// Command returns a command that boots the machines and runs args as their
// controller, in a disposable copy of this machine. The controller has none of
// the caller's environment, so args may begin with NAME=VALUE, as for env(1).
func (m Machines) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	tool := Path(t, "tools/booted")
	env := append(os.Environ(), "BOOTED_OFFLINE=1", "BOOTED_PACKAGES="+m.Packages)
	ready := exec.Command(tool, "--download")
	ready.Env = env
	if out, err := ready.CombinedOutput(); err != nil {
		Missing(t, "a machine's image and packages", `run "make machines" as root on Debian (`+string(bytes.TrimSpace(out))+")")
	}
	if err := canUnshare(); err != nil {
		Missing(t, "namespaces", "run it as root on Linux")
	}
	Tool(t, "systemd-nspawn", "apt-get install systemd-container")

	cmd := exec.CommandContext(t.Context(), tool, append([]string{"env", Coverage()}, args...)...)
	env = append(env, fmt.Sprint("BOOTED_HOSTS=", max(m.Count, 1)), "BOOTED_SHARE="+strings.Join(append([]string{coverageDir()}, m.Share...), ":"))
	if m.Layers {
		env = append(env, "BOOTED_LAYERS=1")
	}
	cmd.Env = env
	return cmd
}

var canUnshare = sync.OnceValue(func() error { return exec.Command("unshare", "--mount", "--pid", "--net", "--fork", "true").Run() })

// Booted is [Throwaway] for a test that needs whole machines: it runs a top-level
// test again as their controller, where "ssh vm1" logs in as root.
func Booted(t *testing.T, m Machines) bool {
	t.Helper()
	if InThrowaway() {
		return true
	}
	self, args := again(t)
	m.Share = append([]string{filepath.Dir(self)}, m.Share...)
	report(t, m.Command(t, args...))
	return false
}
