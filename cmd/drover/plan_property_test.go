package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

var (
	planSeeds = flag.Uint64("plan-seeds", 6, "how many random playbooks each test of plans tries")
	firstSeed = flag.Uint64("plan-first-seed", 1, "the seed of the first of those")
)

// TestPlansOfFiles holds random playbooks on files to the promises of [checkScenario].
func TestPlansOfFiles(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("its snapshots need GNU tar")
	}
	checkScenarios(t, false, func(t *testing.T, _ uint64, _ int) twin {
		root, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		return twin{root: root, shell: []string{"sh", "-c"}, hosts: []string{"-i", "localhost,", "-c", "local"}}
	})
}

// TestPlansOfMachines adds accounts and services. All seeds share two machines, which stay alike.
func TestPlansOfMachines(t *testing.T) {
	t.Parallel()
	if !testenv.Booted(t, testenv.Machines{Count: 2}) {
		return
	}
	machine := func(_ *testing.T, seed uint64, n int) twin {
		host := fmt.Sprint("vm", n+1)
		return twin{
			root:  fmt.Sprint("/srv/s", seed),
			shell: []string{"ssh", "-o", "ControlMaster=auto", "-o", "ControlPath=/run/ssh-%h", "-o", "ControlPersist=60", host},
			hosts: []string{"-i", testenv.Inventory, "--limit", host},
		}
	}
	t.Run("programs", func(t *testing.T) {
		w := machine(t, 0, 0)
		w.scenario, w.t, w.project = &scenario{prefix: "s0", machine: true}, t, testenv.Path(t, "cmd/drover/testdata/plan-settings")
		const look = "ls -A /tmp /var/tmp /srv /mnt; cat /etc/fstab /etc/locale.gen"
		before := w.sh(look)
		r := w.plan("programs.yml")
		if after := w.sh(look); !bytes.Equal(before, after) {
			t.Errorf("planning turned\n%s\ninto\n%s", before, after)
		}
		if len(r.Steps) != 9 || slices.ContainsFunc(r.Steps, func(s plannedStep) bool { return (s.Kind == "will_run") == (s.Task == "get_url") }) {
			t.Errorf("all but the download should be left to apply:\n%s", r)
		}
	})
	passed := t.Run("settings", func(t *testing.T) {
		var twins [2]twin
		for n := range twins {
			twins[n] = machine(t, 0, n)
			twins[n].scenario, twins[n].t = &scenario{prefix: "s0", machine: true}, t
			twins[n].project = testenv.Path(t, "cmd/drover/testdata/plan-settings")
			start, err := os.ReadFile(filepath.Join(twins[n].project, "start.sh"))
			if err != nil {
				t.Fatal(err)
			}
			twins[n].sh(string(start))
		}
		kinds := map[string]string{}
		for _, step := range checkScenario(t, twins[0], twins[1]).Steps {
			if kinds[step.Task] = step.Kind; step.Kind != "certain" && !strings.HasPrefix(step.Task, "Unsure") {
				t.Errorf("%s is %s: %s", step.Task, step.Kind, step.Why)
			}
		}
		for _, task := range []string{"Unsure of an id", "Unsure of a dependency", "Unsure of a second zone", "Unsure of a salt"} {
			if kinds[task] != "at_apply" {
				t.Errorf("%s is %q", task, kinds[task])
			}
		}
	})
	if passed {
		checkScenarios(t, true, machine)
	}
}

// A twin is one of two places that start alike. One gets plans, and the other runs.
type twin struct {
	*scenario
	t            *testing.T
	project      string
	root         string
	shell, hosts []string
}

func checkScenarios(t *testing.T, machine bool, place func(t *testing.T, seed uint64, n int) twin) {
	var steps, certain int
	for seed := *firstSeed; seed < *firstSeed+*planSeeds; seed++ {
		passed := t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			s, project := newScenario(seed, machine), t.TempDir()
			write(t, filepath.Join(project, "site.yml"), s.playbook())
			for name, text := range scenarioFiles {
				write(t, filepath.Join(project, name), text)
			}
			var twins [2]twin
			for n := range twins {
				twins[n] = place(t, seed, n)
				twins[n].scenario, twins[n].t, twins[n].project = s, t, project
				twins[n].sh(fmt.Sprintf("mkdir -p %s && cd %[1]s && { %s; } >/dev/null 2>&1; true", twins[n].root, strings.Join(s.start, "\n")))
			}
			// The second round's plan is empty if the playbook is idempotent, and else what it does again.
			for round := 1; round <= 2 && !t.Failed(); round++ {
				for _, step := range checkScenario(t, twins[0], twins[1]).Steps {
					if steps++; step.Kind == "certain" {
						certain++
					} else {
						t.Logf("%s is %s: %s", step.Task, step.Kind, step.Why)
					}
				}
			}
			if t.Failed() {
				t.Logf("the start:\n%s\nthe tasks:\n%s", strings.Join(s.start, "\n"), s.listing())
			}
		})
		if !passed && machine {
			return // the two are no longer alike
		}
	}
	if t.Logf("%d of %d steps were certain", certain, steps); certain == 0 || certain*100 < steps*90 {
		t.Error("nearly all should be")
	}
}

// checkScenario checks that a plan changes nothing, that it shows exactly what a run
// then does, and that applying it does the same.
func checkScenario(t *testing.T, planned, ran twin) review {
	var events []byte
	var want snapshot
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		events, _ = ran.drover(append([]string{"run", "site.yml", "--output", "json"}, ran.target()...)...)
		want = ran.snapshot()
	})

	file, before := filepath.Join(t.TempDir(), "site.plan"), planned.snapshot()
	r := planned.plan("site.yml", "-o", file)
	for _, difference := range before.differences(planned.snapshot(), true) {
		t.Errorf("planning changed %s", difference)
	}
	if output, status := planned.drover("apply", file); status != 0 {
		t.Errorf("apply exited with %d:\n%s", status, output[max(0, len(output)-1500):])
	}
	got := planned.snapshot()
	running.Wait()
	if !t.Failed() {
		for _, difference := range got.differences(want, false) {
			t.Errorf("apply, and then run, left %s", difference)
		}
	}

	changed, doubted := changedTasks(t, events), false
	foreseen := map[string]bool{}
	for _, step := range r.Steps {
		doubted = doubted || step.Kind != "certain"
		foreseen[step.Task] = foreseen[step.Task] || step.Outlook == "change"
	}
	for _, step := range r.Steps {
		if step.Kind != "certain" {
			delete(changed, step.Task)
		}
	}
	for _, task := range slices.Sorted(maps.Keys(changed)) {
		if changed[task] != foreseen[task] {
			t.Errorf("%s changed: %v in the run, and %v in the plan", task, changed[task], foreseen[task])
		}
	}
	if !doubted {
		for _, difference := range before.after(t, r, want).differences(want.below(rootMark), false) {
			t.Errorf("the plan's changes, and then run, give %s", difference)
		}
	}
	if t.Failed() {
		t.Logf("the plan:\n%s", r)
	}
	return r
}

// A review is what "drover plan --output json" prints.
type review struct{ Steps []plannedStep }

type plannedStep struct {
	Task, Kind, Outlook, Why string
	Changes                  []plannedChange
}

type plannedChange struct{ What, Path, Before, After, Diff, Withheld string }

func (r review) String() string {
	var text strings.Builder
	for _, step := range r.Steps {
		fmt.Fprintln(&text, step.Task, step.Kind, step.Outlook, step.Why)
		for _, c := range step.Changes {
			fmt.Fprintln(&text, "   ", c.What, c.Path, c.Before, c.After, c.Withheld)
		}
	}
	return text.String()
}

// changedTasks reads a run's events. It leaves out the tasks that failed, which may have changed something first.
func changedTasks(t *testing.T, events []byte) map[string]bool {
	changed := map[string]bool{}
	for line := range bytes.Lines(events) {
		var e struct {
			Event, Status string
			Task          struct{ Name string }
		}
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		if e.Event == "task_done" && e.Status != "failed" {
			changed[e.Task.Name] = e.Status == "changed"
		}
	}
	if _, reached := changed["witness"]; !reached {
		t.Fatalf("the run did not reach its end:\n%s", events[max(0, len(events)-1500):])
	}
	return changed
}

// rootMark stands for a twin's root in what is compared.
const rootMark = "/root-of-twin"

func (w twin) relative(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte(w.root), []byte(rootMark))
}

func (w twin) target() []string { return append([]string{"-e", "root=" + w.root}, w.hosts...) }

func (w twin) plan(args ...string) (r review) {
	output, status := w.drover(slices.Concat([]string{"plan", "--output", "json"}, args, w.target())...)
	if err := json.Unmarshal(w.relative(output), &r); err != nil || status != 0 && status != 3 {
		w.t.Fatalf("plan exited with %d (%v):\n%s", status, err, output)
	}
	return r
}

func (w twin) drover(args ...string) (stdout []byte, status int) {
	cmd := drover(w.t, w.project, args...)
	var stderr bytes.Buffer
	if cmd.Stderr = &stderr; w.machine {
		cmd.Env = append(cmd.Env, "HOME="+os.Getenv("HOME")) // which has the machines' keys
	}
	stdout, err := cmd.Output()
	if status = exitCode(err); status != 0 && status != 3 {
		w.t.Logf("drover %s: %s", args[0], &stderr)
	}
	return stdout, status
}

func (w twin) sh(script string) []byte {
	cmd := exec.CommandContext(w.t.Context(), w.shell[0], slices.Concat(w.shell[1:], []string{"umask 022; " + script})...)
	output, err := cmd.Output()
	if err != nil {
		w.t.Errorf("%s: %v", script, err)
	}
	return output
}
