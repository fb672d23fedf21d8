package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Userlands names the sets of utilities that targets have.
var Userlands = []string{"gnu", "busybox", "uutils"}

// Userland returns a PATH whose utilities are those of one of [Userlands], and its
// shell. BusyBox is alone on its PATH. Uutils lies over the system's programs.
func Userland(t testing.TB, name string) (path, sh string) {
	t.Helper()
	const system = "/usr/sbin:/usr/bin:/sbin:/bin"
	switch name {
	case "busybox":
		busybox, bin := Tool(t, "busybox", "apt-get install busybox"), PublicDir(t)
		applets, err := exec.Command(busybox, "--list").Output()
		check(t, err)
		for applet := range strings.FieldsSeq(string(applets)) {
			check(t, os.Symlink(busybox, filepath.Join(bin, applet)))
		}
		return bin, bin + "/sh"
	case "uutils":
		return filepath.Dir(Tool(t, "/usr/lib/cargo/bin/coreutils/cp", "apt-get install rust-coreutils")) + ":" + system, "/bin/sh"
	}
	return system, "/bin/sh"
}
