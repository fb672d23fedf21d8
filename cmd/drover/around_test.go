package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
)

const installAround = `.ci/run installs it, in the environment "around"`

// TestToolsAround has the real tools that call Ansible call drover, through links in $LINKS.
// They have an ansible-core of their own in $AROUND. $ANSIBLE is the one with collections.
func TestToolsAround(t *testing.T) {
	t.Parallel()
	ansible := testenv.Tool(t, "ansible-playbook", installAnsible)
	around := filepath.Dir(testenv.Tool(t, "molecule", installAround))
	testenv.Tool(t, "ansible-runner", installAround)
	testenv.Tool(t, "packer", installAround)
	env, fleet, links := environment(t), testenv.StartFleet(t, 1), t.TempDir()
	drover, err := exec.LookPath("drover")
	if err := errors.Join(err, os.Symlink(drover, filepath.Join(links, "ansible")), os.Symlink(drover, filepath.Join(links, "ansible-playbook"))); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/around",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(append(e.Vars, env...), "ANSIBLE="+ansible, "AROUND="+around, "LINKS="+links, "NO_COLOR=1",
				"SSH_HOST="+fleet.Addresses[0], "SSH_PORT="+strconv.Itoa(fleet.Port), "SSH_KEY="+fleet.KeyFile,
				"CHECKPOINT_DISABLE=1") // this keeps Packer from looking for a newer one
			e.Setenv("PATH", around+string(filepath.ListSeparator)+e.Getenv("PATH"))
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			return os.Mkdir(e.Getenv("HOME"), 0o755)
		},
	})
}
