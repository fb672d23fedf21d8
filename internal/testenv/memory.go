package testenv

import (
	"os"
	"runtime"
	"testing"
)

// MemoryDir returns a folder in memory that is removed when the test ends. As the
// setting memory_dir, it keeps a test's keys from the user's own.
func MemoryDir(t testing.TB) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a tmpfs by default")
	}
	dir, err := os.MkdirTemp("/dev/shm", "drover-test-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}
