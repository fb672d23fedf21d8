package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
)

// TestGuestScripts runs testdata/guest. Besides exits, a script there has:
//
//	guest NAME.h   build NAME.wasm: the sandbox's hostile guest, with that file's macros
//	$FIXTURES      the folder of the example plugins, built
func TestGuestScripts(t *testing.T) {
	t.Parallel()
	const install = "apt-get install clang lld"
	clang, source := testenv.Tool(t, "clang", install), testenv.Path(t, "hostfuncs/testdata/hostile.c")
	testenv.Tool(t, "wasm-ld", install)
	guest := func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec(clang, "--target=wasm32", "-nostdlib", "-w", "-Wl,--no-entry", "-include", args[0], "-o", strings.TrimSuffix(args[0], ".h")+".wasm", source))
	}
	env, fixtures := environment(t), testenv.Path(t, "examples/plugins/built")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/guest",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "guest": guest},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			e.Setenv("FIXTURES", fixtures)
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			return errors.Join(os.Chmod(e.WorkDir, 0o755), os.Mkdir(e.Getenv("HOME"), 0o755))
		},
	})
}
