// Package examples_test builds the example plugins, the SDKs and what "drover plugin
// new" writes, and uses them through the command line, as their users do.
package examples_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"drover": func() { os.Exit(cli.Main(os.Args)) }})
}

// run runs scripts with more variables. Besides testscript's own commands, a script has:
//
//	exits CODE PROGRAM ARGS...   exec, which must end with that exit code
//	make [TARGET]                run make with the user's toolchains and their caches
//	expand FILE...               replace ${NAME} in files
//	[NAME=value]                 a condition: this is among vars
//	$SERVER                      the host and port of a [server]
func run(t *testing.T, vars []string, scripts ...string) {
	t.Helper()
	cache := cacheDir(t)
	testscript.Run(t, testscript.Params{
		Files:               scripts,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "make": runMake, "expand": expand},
		Condition:           func(name string) (bool, error) { return slices.Contains(vars, name), nil },
		Setup: func(e *testscript.Env) error {
			e.Setenv("DROVER_JOURNAL_KEY", filepath.Join(e.WorkDir, ".key")) // not in the user's own store
			e.Vars = append(e.Vars, vars...)
			e.Setenv("DROVER_CACHE_DIR", cache)
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			e.Setenv("SERVER", serve(e))
			// drover reads no configuration from a folder that anyone may write to.
			return errors.Join(os.Chmod(e.WorkDir, 0o755), os.Mkdir(e.Getenv("HOME"), 0o755))
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func runMake(ts *testscript.TestScript, _ bool, targets []string) {
	cmd := exec.Command("make", targets...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), append(os.Environ(), "GOPROXY=off", "CARGO_NET_OFFLINE=true")
	if output, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(output), "warning") {
		ts.Fatalf("make: %v\n%s", err, output)
	}
}

func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o644))
	}
}

func cacheDir(t testing.TB) string {
	t.Helper()
	dir, err := warmCache()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// warmCache compiles the built-in plugins once, into a cache that outlives the tests.
var warmCache = sync.OnceValues(func() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "drover-test")
	warm := exec.Command("drover", "adhoc", "localhost", "-m", "ping", "--plugin", "testdata/warm.star")
	warm.Env = []string{"PATH=" + os.Getenv("PATH"), "DROVER_CACHE_DIR=" + dir, "DROVER_JOURNAL=false"}
	if output, err := warm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile the built-in plugins: %w\n%s", err, output)
	}
	return dir, nil
})

const asc = "examples/plugins/stagger/node_modules/.bin/asc"

// needToolchain skips a test that cannot build Wasm from a language.
func needToolchain(t testing.TB, lang string) {
	t.Helper()
	testenv.Tool(t, "make", "apt-get install make")
	switch lang {
	case "go":
		testenv.Tool(t, "go", "put it on PATH")
	case "c":
		testenv.Tool(t, "clang", "apt-get install clang")
		testenv.Tool(t, "wasm-ld", "apt-get install lld")
	case "assemblyscript":
		testenv.Tool(t, "node", "install Node.js 20 or later")
		if _, err := os.Stat(testenv.Path(t, asc)); err != nil {
			testenv.Missing(t, "AssemblyScript's compiler", "npm ci --prefix examples/plugins/stagger")
		}
	case "zig":
		testenv.Tool(t, "zig", "install Zig 0.15")
	case "rust":
		const install = "rustup target add wasm32-unknown-unknown"
		testenv.Tool(t, "cargo", "install Rust, then "+install)
		dir, _ := exec.Command(testenv.Tool(t, "rustc", install), "--print", "target-libdir", "--target", "wasm32-unknown-unknown").Output()
		if _, err := os.Stat(strings.TrimSpace(string(dir))); err != nil {
			testenv.Missing(t, "the Wasm target of the first rustc on PATH", install)
		}
	}
}
