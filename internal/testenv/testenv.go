// Package testenv gives tests the outside programs and servers that they need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Tool returns the path of a program. Without it the test is skipped, with the
// way to install it.
func Tool(t testing.TB, name, install string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name, install)
	return ""
}

// Missing skips a test that lacks something. In CI, where everything must run,
// it fails the test instead.
func Missing(t testing.TB, what, remedy string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s: %s", what, remedy)
	}
	t.Skipf("this test needs %s: %s", what, remedy)
}

// Path returns the absolute path of a file in this repository.
func Path(t testing.TB, name string) string {
	t.Helper()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, name)
		}
	}
	t.Fatalf("no go.mod at or above %s", start)
	return ""
}

// start is the package's folder, taken before any test can leave it.
var start, _ = os.Getwd()
