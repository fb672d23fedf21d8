package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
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
//	plugin NAME.c  build NAME.wasm with the C SDK
//	$SERVER        a URL whose server adds each request's method to the file requests
//	$ADDRESS       that server's host and port
//	$FIXTURES      the folder of the example plugins, built
func TestGuestScripts(t *testing.T) {
	t.Parallel()
	const install = "apt-get install clang lld"
	clang, source := testenv.Tool(t, "clang", install), testenv.Path(t, "hostfuncs/testdata/hostile.c")
	testenv.Tool(t, "wasm-ld", install)
	guest := func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec(clang, "--target=wasm32", "-nostdlib", "-w", "-Wl,--no-entry", "-include", args[0], "-o", strings.TrimSuffix(args[0], ".h")+".wasm", source))
	}
	sdk := testenv.Path(t, "sdk/c")
	plugin := func(ts *testscript.TestScript, _ bool, args []string) {
		sources, err := filepath.Glob(sdk + "/*.c")
		ts.Check(err)
		flags := []string{"--target=wasm32", "-ffreestanding", "-mbulk-memory", "-nostdlib", "-Wl,--no-entry", "-I", sdk, args[0]}
		ts.Check(ts.Exec(clang, append(append(flags, sources...), "-o", strings.TrimSuffix(args[0], ".c")+".wasm")...))
	}
	env, fixtures := environment(t), testenv.Path(t, "examples/plugins/built")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/guest",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "guest": guest, "plugin": plugin},
		Setup: func(e *testscript.Env) error {
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				log, _ := os.ReadFile(e.WorkDir + "/requests") // there is none at first
				if err := os.WriteFile(e.WorkDir+"/requests", append(log, r.Method+"\n"...), 0o600); err != nil {
					t.Error(err)
				}
			}))
			e.Defer(server.Close)
			e.Vars = append(e.Vars, env...)
			e.Setenv("SERVER", server.URL)
			e.Setenv("ADDRESS", server.Listener.Addr().String())
			e.Setenv("FIXTURES", fixtures)
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			return errors.Join(os.Chmod(e.WorkDir, 0o755), os.Mkdir(e.Getenv("HOME"), 0o755))
		},
	})
}
