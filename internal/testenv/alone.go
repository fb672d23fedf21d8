package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"testing"
)

const aloneVariable = "DROVER_TEST_ALONE"

// Alone runs the test again as the only one of a new process, and reports whether
// this is that process. It is for a test that reads a counter of the whole process,
// which whatever other tests left running would add to. Begin the test with:
//
//	if !testenv.Alone(t) {
//		return
//	}
func Alone(t *testing.T) bool {
	t.Helper()
	if raceDetector {
		t.Skip("the race detector adds to the counts, and makes sync.Pool drop things at random")
	}
	if os.Getenv(aloneVariable) == t.Name() {
		return true
	}
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=10m")
	cmd.Dir, cmd.Env = start, append(os.Environ(), aloneVariable+"="+t.Name())
	report(t, cmd)
	return false
}

// Allocations returns how many objects and bytes work allocates, in a test that is
// [Alone]. It runs work on one thread and without the collector. So a sync.Pool keeps
// what it was given, and neither the machine's load nor its cores change the count.
func Allocations(t *testing.T, work func()) (objects, bytes uint64) {
	t.Helper()
	if os.Getenv(aloneVariable) == "" {
		t.Fatal("a test that counts allocations must begin with testenv.Alone")
	}
	steady()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc
}

// steady lasts for the rest of the process, since undoing it would empty the pools.
// The collector runs only at the limit, so that a fault cannot take all the memory.
func steady() {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(1 << 30)
}
