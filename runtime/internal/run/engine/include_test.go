package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/runtime/internal/run/engine"
)

func TestIncludeVarsFollowsLinkedFolders(t *testing.T) {
	t.Parallel()
	tr := open(t, "a", `-- site.yml --
- hosts: all
  gather_facts: false
  tasks:
    - include_vars: {dir: settings, depth: 1, name: top}
    - {include_vars: {dir: settings, name: all}, register: r}
    - assert: {that: ["top == {'n': 1}", "all == {'n': 2}", r.ansible_included_var_files | length == 2]}
-- settings/z.yml --
n: 1
-- shared/a.yml --
n: 2
`)
	if err := errors.Join(os.Symlink("../shared", filepath.Join(tr.dir, "settings/linked")), os.Symlink("../settings", filepath.Join(tr.dir, "shared/back"))); err != nil {
		t.Fatal(err)
	}
	if r := tr.run("site.yml", engine.Options{}); r.code != 0 {
		t.Errorf("exit %d: %s", r.code, r.shown())
	}
}

func TestIncludeCycleNamesItsPlace(t *testing.T) {
	t.Parallel()
	r := open(t, "a", `-- site.yml --
- {hosts: all, gather_facts: false, tasks: [include_tasks: again.yml]}
-- again.yml --
- include_tasks: again.yml
`).run("site.yml", engine.Options{})
	if msg := r.lastMessage(); r.code != engine.ExitFailed || !strings.Contains(msg, "again.yml:1: includes nest more than 1000 deep") {
		t.Errorf("exit %d: %s", r.code, msg)
	}
}
