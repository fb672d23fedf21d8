package differential

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/tools/differential/probe/protocol"
)

// A Userland is the set of programs, from sh to cp, that tasks find on the machine.
type Userland string

// The userlands. Ansible's answers are recorded on the first.
const (
	GNU     Userland = "gnu"
	BusyBox Userland = "busybox"
	Uutils  Userland = "uutils"
)

//go:embed controller.sh
var controller []byte

// A Runner performs cases with one program.
type Runner struct {
	Command  []string // is given a playbook; it may begin with NAME=VALUE
	Probe    string   // the built probe
	Userland Userland
}

// Run performs cases on one freshly booted machine, and returns their answers in order.
func (r Runner) Run(t *testing.T, s *Suite, cases []Case) []Answer {
	t.Helper()
	work := t.TempDir()
	machine := testenv.Machines{Share: []string{work}, Layers: true}
	if list := filepath.Join(s.Dir, "packages"); exists(list) {
		machine.Packages = list
	}
	err := errors.Join(
		os.CopyFS(work, os.DirFS(s.Dir)),
		os.WriteFile(filepath.Join(work, "site.yml"), []byte(s.playbook(cases)), 0o644),
		os.WriteFile(filepath.Join(work, "scripts.json"), []byte(encode(s.Scripts)), 0o644),
		os.WriteFile(filepath.Join(work, "controller.sh"), controller, 0o644),
	)
	for _, name := range s.Borrow {
		text, missing := os.ReadFile(filepath.Join(s.Dir, "..", name))
		err = errors.Join(err, missing, os.WriteFile(filepath.Join(work, filepath.Base(name)), text, 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	args := append([]string{"timeout", "1500", "bash", filepath.Join(work, "controller.sh"), r.Probe, string(r.Userland), "env"}, r.Command...)
	if output, err := machine.Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	answers, err := s.answers(cases, filepath.Join(work, "looks.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *Suite) keywords(c Case) map[string]Value {
	all := map[string]Value{}
	maps.Copy(all, s.Keywords)
	maps.Copy(all, c.Keywords)
	return all
}

func (s *Suite) playbook(cases []Case) string {
	var text strings.Builder
	text.WriteString("- hosts: vm1\n  gather_facts: false\n  tasks:\n")
	task := func(v any) { fmt.Fprintf(&text, "    - %s\n", encode(v)) }
	probe := func(request string) {
		task(map[string]string{"raw": "echo " + request + " >/run/probe/ask; cat /run/probe/done"})
	}
	for _, c := range cases {
		probe("arrange " + c.State)
		for _, before := range s.Before {
			task(before)
		}
		for _, check := range []Value{"true", "false", "false"} {
			t := s.keywords(c)
			t["name"], t["register"], t["ignore_errors"], t["check_mode"] = Value(encode(s.ID(c))), `"outcome"`, "true", check
			if t[s.Action] = Value(encode(c.Args)); c.Line != "" {
				t[s.Action] = Value(encode(c.Line))
				if len(c.Args) > 0 {
					t["args"] = Value(encode(c.Args))
				}
			}
			if s.InBlock {
				delete(t, "check_mode")
				t = map[string]Value{"block": Value(encode([]any{t})), "check_mode": check}
			}
			task(t)
			probe("look {{ {'Result': outcome | default({}), 'Expression': " + cmp.Or(s.Expression, "none") + "} | to_json | b64encode }}")
		}
	}
	return text.String()
}

func (s *Suite) answers(cases []Case, path string) ([]Answer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	looks, err := decodeAll[protocol.Look](text)
	if err != nil || len(looks) != 3*len(cases) {
		return nil, errors.Join(fmt.Errorf("the probe looked %d times at %d cases", len(looks), len(cases)), err)
	}
	outcomes := make([]Outcome, len(looks))
	for i, look := range looks {
		reported, err := decodeAll[Outcome](look.Report)
		if err != nil {
			return nil, err
		}
		o := reported[0]
		o.Status, o.Files, o.Observed = status(o.Result), look.Files, look.Observed
		outcomes[i] = o
	}
	answers := make([]Answer, len(cases))
	for i, c := range cases {
		answers[i] = Answer{s.ID(c), c.String(), outcomes[3*i], outcomes[3*i+1], outcomes[3*i+2]}
	}
	return answers, nil
}
