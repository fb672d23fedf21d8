package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
)

var recordInventories = flag.Bool("record-inventories", false, "take the answers in testdata/constructed from ansible-inventory")

// TestConstructed holds the built-in inventory plugin to what ansible-inventory printed for
// each script in testdata/constructed, which is in the file beside it. A script has:
//
//	list ARGS...     list the inventory
//	refused ARGS...  the same, which must fail
//	play ARGS...     run a playbook
func TestConstructed(t *testing.T) {
	t.Parallel()
	inventory, playbook, env := []string{"drover", "inventory"}, []string{"drover", "run"}, environment(t)
	if *recordInventories {
		const install = "pip install ansible-core"
		inventory, playbook = []string{testenv.Tool(t, "ansible-inventory", install)}, []string{testenv.Tool(t, "ansible-playbook", install)}
		env = []string{"LC_ALL=C.UTF-8", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true"}
	}
	folder := testenv.Path(t, "cmd/drover/testdata/constructed")
	exec := func(ts *testscript.TestScript, program []string, args ...string) error {
		return ts.Exec(program[0], append(program[1:len(program):len(program)], args...)...)
	}
	type answers struct{}
	testscript.Run(t, testscript.Params{
		Dir: folder,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"play": func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(exec(ts, playbook, args...)) },
			"list": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(exec(ts, inventory, append(args, "--list")...))
				fmt.Fprintf(ts.Value(answers{}).(*bytes.Buffer), "# %s\n%s", strings.Join(args, " "), ts.ReadFile("stdout"))
			},
			"refused": func(ts *testscript.TestScript, _ bool, args []string) {
				if exec(ts, inventory, append(args, "--list")...) == nil || !strings.Contains(ts.ReadFile("stderr"), args[len(args)-1]) {
					ts.Fatalf("it was not refused by the file's name")
				}
			},
		},
		Setup: func(e *testscript.Env) error {
			got, file := new(bytes.Buffer), filepath.Join(folder, strings.TrimPrefix(filepath.Base(e.WorkDir), "script-")+".answers")
			e.Values[answers{}], e.Vars = got, append(e.Vars, env...)
			e.Setenv("HOME", e.WorkDir)
			if own, _, _ := strings.Cut(e.Getenv("PATH"), string(os.PathListSeparator)); !*recordInventories {
				e.Setenv("PATH", own) // so that drover cannot hand a file to the real one
			}
			e.Defer(func() {
				if *recordInventories {
					if err := os.WriteFile(file, got.Bytes(), 0o644); err != nil {
						t.Error(err)
					}
				} else if want, _ := os.ReadFile(file); !bytes.Equal(got.Bytes(), want) {
					t.Errorf("%s differs:\n%s", file, diff.Diff("ansible", want, "drover", got.Bytes()))
				}
			})
			return os.Chmod(e.WorkDir, 0o755)
		},
	})
}
