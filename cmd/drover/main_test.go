package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
)

func TestMain(m *testing.M) {
	// Ansible's names are not among testscript's commands, which would put them on
	// every test's PATH, ahead of the real ones.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "ansible") {
		main()
	}
	testscript.Main(m, map[string]func(){"drover": main})
}

// TestScripts runs testdata/script. Besides testscript's own commands, a script has:
//
//	exits CODE PROGRAM ARGS...   exec, which must end with that exit code
//	$DROVER                      the program's path, to link to
func TestScripts(t *testing.T) {
	t.Parallel()
	env := environment(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			// drover reads no configuration from a folder that anyone may write to.
			return errors.Join(os.Chmod(e.WorkDir, 0o755), os.Mkdir(e.Getenv("HOME"), 0o755))
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS...")
	}
	got := exitCode(ts.Exec(args[1], args[2:]...))
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func exitCode(err error) int {
	if e, ok := errors.AsType[*exec.ExitError](err); ok {
		return e.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// environment returns the variables that every run of drover in a test gets.
func environment(t *testing.T) []string {
	t.Helper()
	env, err := warmEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	return append(slices.Clip(env), keyStore(t), testenv.Coverage())
}

var keyStores sync.Map // by test

// keyStore returns the variable that gives a test keys apart from the user's own.
func keyStore(t *testing.T) string {
	t.Helper()
	if known, ok := keyStores.Load(t); ok {
		return known.(string)
	}
	variable := "DROVER_JOURNAL_KEY=" + filepath.Join(t.TempDir(), "key")
	if runtime.GOOS == "linux" {
		variable = "DROVER_MEMORY_DIR=" + testenv.MemoryDir(t)
	}
	known, _ := keyStores.LoadOrStore(t, variable)
	return known.(string)
}

// warmEnvironment compiles the built-in plugins once, into a cache that all tests
// share and that outlives them. Otherwise each would spend seconds on that.
var warmEnvironment = sync.OnceValues(func() ([]string, error) {
	program, err := exec.LookPath("drover")
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = filepath.Dir(program)
	}
	env := []string{"DROVER=" + program, "DROVER_CACHE_DIR=" + filepath.Join(cache, "drover-test"), "LC_ALL=C.UTF-8"}
	warm := exec.Command(program, "run", "testdata/warm.yml")
	warm.Env = append([]string{"PATH=" + os.Getenv("PATH"), "DROVER_JOURNAL=false"}, env...)
	if output, err := warm.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compile the plugins: %w\n%s", err, output)
	}
	return env, nil
})

// drover returns a command that runs in dir, with nothing of the user's own.
func drover(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "drover", args...)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, environment(t)...)
	return cmd
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}
