package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
)

// TestPluginScripts runs testdata/module. Besides exits, a script there has:
//
//	module FILE NAME   build module.c, with plugins of that name
//	$SERVER            the URL at which the script's folder is served
func TestPluginScripts(t *testing.T) {
	t.Parallel()
	const install = "apt-get install clang lld"
	clang, source := testenv.Tool(t, "clang", install), testenv.Path(t, "cmd/drover/testdata/module/module.c")
	testenv.Tool(t, "wasm-ld", install)
	module := func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec(clang, "--target=wasm32", "-nostdlib", "-Wl,--no-entry", `-DNAME="`+args[1]+`"`, "-o", args[0], source))
	}
	env := environment(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/module",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "module": module},
		Setup: func(e *testscript.Env) error {
			server := httptest.NewServer(http.FileServer(http.Dir(e.WorkDir)))
			e.Defer(server.Close)
			e.Vars = append(e.Vars, env...)
			e.Setenv("SERVER", server.URL)
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			return errors.Join(os.Chmod(e.WorkDir, 0o755), os.Mkdir(e.Getenv("HOME"), 0o755))
		},
	})
}
