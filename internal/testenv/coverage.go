package testenv

import (
	"cmp"
	"os"
)

// coverageDir is where the programs that a test starts leave their counters: the folder
// that tools/cover names, or the one of "go test -cover", or "".
func coverageDir() string { return cmp.Or(os.Getenv("DROVER_TEST_COVERAGE"), os.Getenv("GOCOVERDIR")) }

// Coverage returns the variable that makes a program's coverage count as the test's.
func Coverage() string { return "GOCOVERDIR=" + coverageDir() }
