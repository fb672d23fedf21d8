package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/drover-run/drover/internal/testenv"
)

// A service with MemoryDenyWriteExecute may share its cache with runs that can compile.
func TestWithoutExecutableMemory(t *testing.T) {
	if !testenv.Alone(t) { // the ban cannot be lifted, and children inherit it
		return
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "site.yml"), "- {hosts: localhost, gather_facts: false, tasks: [copy: {dest: out, content: '{{ text | b64encode }}'}]}")
	run := func(text, want string) string {
		t.Helper()
		out, err := drover(t, dir, "run", "site.yml", "-e", "text="+text).CombinedOutput()
		if got, _ := os.ReadFile(filepath.Join(dir, "out")); err != nil || string(got) != want {
			t.Fatalf("%v, and the file holds %q:\n%s", err, got, out)
		}
		return string(out)
	}
	run("a", "YQ==")
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skipf("this kernel cannot deny executable memory: %v", err)
	}
	if out := run("b", "Yg=="); !strings.Contains(out, "interpreting the plugin module") {
		t.Errorf("nothing says why the run is slow:\n%s", out)
	}
}
