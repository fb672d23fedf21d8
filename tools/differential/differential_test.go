package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime/cli"
)

var (
	record   = flag.Bool("record", false, "first ask Ansible for the answers that are missing")
	rerecord = flag.Bool("rerecord", false, "first ask Ansible for every answer again")
	only     = flag.String("cases", "", "perform only the cases whose ID or text matches this `regexp`")
	program  = flag.String("drover", "drover", "judge this `program`, in place of the one in the test")
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"drover": func() { os.Exit(cli.Main(os.Args)) }})
}

func TestSuites(t *testing.T) {
	probe := filepath.Join(t.TempDir(), "probe")
	build := exec.Command("go", "build", "-o", probe, "./probe")
	build.Env = append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	// A machine's controller keeps nothing, so the plugins are compiled out here.
	cache, _ := os.UserCacheDir()
	drover := []string{"DROVER_CACHE_DIR=" + filepath.Join(cache, "drover-test"), "DROVER_JOURNAL=false", *program, "run"}
	if output, err := exec.Command("env", append(drover, testenv.Path(t, "cmd/drover/testdata/warm.yml"))...).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	for _, s := range suites(t) {
		t.Run(filepath.Base(s.Dir), func(t *testing.T) {
			t.Parallel()
			s.hold(t, Runner{Command: drover, Probe: probe})
		})
	}
}

// A loaded suite has its cases.
type loaded struct {
	*Suite
	declared Declaration
	cases    []Case
}

func suites(t *testing.T) (all []loaded) {
	t.Helper()
	declared := declarations(t)
	dirs, _ := filepath.Glob(testenv.Path(t, "tools/differential/testdata/*/suite.yml"))
	for _, path := range dirs {
		s, err := Load(filepath.Dir(path))
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(declared, func(d Declaration) bool { return d.Name == s.Action })
		if i < 0 {
			t.Fatalf("%s: no action has the full name %q", path, s.Action)
		}
		cases, err := s.All(declared[i])
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all = append(all, loaded{s, declared[i], cases})
	}
	return all
}

func declarations(t *testing.T) (all []Declaration) {
	t.Helper()
	text, err := exec.Command("drover", "doc", "--json").Output()
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// hold compares drover with Ansible, on each userland that the suite asks for.
func (s loaded) hold(t *testing.T, drover Runner) {
	wanted := regexp.MustCompile(*only)
	cases := slices.DeleteFunc(slices.Clone(s.cases), func(c Case) bool { return !wanted.MatchString(s.ID(c) + " " + c.String()) })
	answers := s.ansiblesAnswers(t, drover.Probe, cases)
	userlands := []Userland{GNU}
	if s.Userlands {
		testenv.Tool(t, "busybox", "apt-get install busybox")
		testenv.Tool(t, "coreutils", "apt-get install rust-coreutils")
		userlands = append(userlands, BusyBox, Uutils)
	}
	used, tried := make([]bool, len(s.Except)), 0
	for _, drover.Userland = range userlands {
		t.Run(string(drover.Userland), func(t *testing.T) {
			var faults findings
			for i, got := range drover.Run(t, s.Suite, cases) {
				for _, d := range s.Judge(cases[i], got, answers[got.ID]) {
					if e := slices.IndexFunc(s.Except, func(e Exception) bool { return e.Allows(cases[i], drover.Userland, d) }); e >= 0 {
						used[e] = true
					} else {
						faults.add(got, d)
					}
				}
			}
			if tried++; len(faults) > 0 {
				t.Errorf("%d of %d cases differ:\n%s", faults.cases(), len(cases), faults)
			}
		})
	}
	for i, e := range s.Except {
		if !used[i] && tried == len(userlands) && len(cases) == len(s.cases) {
			t.Errorf("no case needs the exception at %s (%s)", e.At, e.Why)
		}
	}
}

func (s loaded) ansiblesAnswers(t *testing.T, probe string, cases []Case) map[string]Answer {
	answers, err := s.Recorded()
	if err != nil {
		t.Fatal(err)
	}
	missing := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return answers[s.ID(c)].ID != "" && !*rerecord })
	if !*record && !*rerecord {
		if len(missing) > 0 {
			t.Fatalf("%d cases have no answer, such as %s\n  fix: run \"make answers SUITES=%s\"", len(missing), missing[0], filepath.Base(s.Dir))
		}
		return answers
	}
	if len(missing) > 0 {
		ansible := testenv.Tool(t, "ansible-playbook", "install ansible-core 2.20 and the ansible package")
		command := []string{"ANSIBLE_CONFIG=" + testenv.Path(t, "bench/workloads/tuned.cfg"), ansible}
		for _, a := range (Runner{command, probe, GNU}).Run(t, s.Suite, missing) {
			answers[a.ID] = a
		}
	}
	if err := s.Record(s.cases, answers); err != nil {
		t.Fatal(err)
	}
	return answers
}

// findings are differences, grouped by key, since one fault shows in many cases.
type findings map[string][]finding

type finding struct {
	id, shown string
	Difference
}

var phase = regexp.MustCompile(`^(check|run|again)\.(result|expression)`)

func (f *findings) add(a Answer, d Difference) {
	if *f == nil {
		*f = findings{}
	}
	key := phase.ReplaceAllString(d.Key, "$2")
	if group := (*f)[key]; len(group) == 0 || group[len(group)-1].id != a.ID {
		(*f)[key] = append(group, finding{a.ID, a.Case, d})
	}
}

func (f findings) cases() int {
	ids := map[string]bool{}
	for _, group := range f {
		for _, one := range group {
			ids[one.id] = true
		}
	}
	return len(ids)
}

// String shows three cases for each key, or with -v all of them.
func (f findings) String() string {
	var parts []string
	for key, group := range f {
		text := fmt.Sprintf("%s, in %d:", key, len(group))
		if !testing.Verbose() {
			group = group[:min(3, len(group))]
		}
		for _, one := range group {
			text += fmt.Sprintf("\n  %s %s\n    %s", one.id, one.shown, one.Difference)
		}
		parts = append(parts, text)
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

func TestEveryArgumentIsInSomeCase(t *testing.T) {
	cases, newer := map[string][]Case{}, map[string][]string{}
	total := 0
	for _, s := range suites(t) {
		cases[s.Action] = append(cases[s.Action], s.cases...)
		newer[s.Action] = append(newer[s.Action], s.Newer...)
		total += len(s.cases)
	}
	for _, d := range declarations(t) {
		untried := slices.DeleteFunc(d.Untried(cases[d.Name]), func(name string) bool { return slices.Contains(newer[d.Name], name) })
		switch {
		case strings.HasPrefix(d.Name, "ansible.windows."): // a machine here is Debian
		case d.Name == "community.general.apk": // Debian has no apk, and a stand-in would only repeat the action's guesses
		case len(cases[d.Name]) == 0:
			t.Errorf("%s has no suite", d.Name)
		case len(untried) > 0:
			t.Errorf("%s has no case with %s", d.Name, strings.Join(untried, ", "))
		}
	}
	t.Logf("%d cases of %d actions", total, len(cases))
}
