package simulate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// A trial is a play for the hosts h1, h2 and so on.
type trial struct {
	hosts, forks int
	tasks        string
	flags        Flags
	scenario     string
	options      Options
}

// The tasks are on the lines 4, 5 and 6.
const threeTasks = "  - {name: a, ping: }\n  - {name: b, ping: }\n  - {name: c, ping: }\n"

func (tr trial) run(t *testing.T) *Report {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"hosts": fmt.Sprintf("h[1:%d]\n", tr.hosts), "scenario.toml": tr.scenario,
		"site.yml": "- hosts: all\n  gather_facts: false\n  tasks:\n" + tr.tasks,
	} {
		must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	settings := config.Default()
	settings.Inventory, settings.Forks = []string{filepath.Join(dir, "hosts")}, tr.forks
	scenario, err := ReadScenario(filepath.Join(dir, "scenario.toml"))
	must(err)
	must(scenario.Add(tr.flags))
	s := New(scenario)
	p, err := project.Open(t.Context(), settings, project.Options{Simulation: s})
	must(err)
	defer p.Close()
	books, err := p.Playbooks(t.Context(), []string{filepath.Join(dir, "site.yml")})
	must(err)
	report, err := s.Run(t.Context(), p, books, tr.options)
	must(err)
	return report
}

func TestLinearIsTheSumOfMaximaAndFreeTheMaximumOfSums(t *testing.T) {
	t.Parallel()
	times := []string{"1s", "h1/a=10s", "h2/b=20s", "h3/c=30s", "h3/a=1500ms"}
	for _, tc := range []struct {
		strategy    string
		forks, peak int
		total       time.Duration
		parked      float64
	}{
		{strategy: "linear", forks: 4, peak: 4, total: (10 + 20 + 30) * time.Second, parked: (0 + 9 + 8.5 + 9) + 3*19},
		{strategy: "free", forks: 4, peak: 4, total: (1500 + 1000 + 30_000) * time.Millisecond},
		// With one fork every strategy takes the sum of all: 12, 22, 32.5 and 3.
		{strategy: "free", forks: 1, peak: 1, total: 69500 * time.Millisecond},
		// Two slots: h3 follows h1 at 12 s.
		{strategy: "host_pinned", forks: 2, peak: 2, total: 44500 * time.Millisecond, parked: 12 + 22},
	} {
		r := trial{hosts: 4, forks: tc.forks, tasks: threeTasks, flags: Flags{Time: times}, options: Options{Strategy: tc.strategy}}.run(t)
		if r.Total != tc.total || r.spent[sched.Parked] != tc.parked || r.peak != tc.peak || len(r.notes) > 0 {
			t.Errorf("want %+v, got\n%s", tc, strings.Join(r.Lines(true), "\n"))
		}
	}
}

func TestALostHostWaitsAtNoBarrier(t *testing.T) {
	t.Parallel()
	for tasks, parked := range map[string]float64{
		threeTasks: 0,
		"  - {name: a, ping: , ignore_unreachable: true}\n  - {name: b, ping: }\n  - {name: c, ping: }\n": 9,
	} {
		r := trial{hosts: 2, forks: 2, tasks: tasks, flags: Flags{Time: []string{"h2/b=10s"}, Unreachable: []string{"h1/a"}}}.run(t)
		if r.Total != 12*time.Second || r.spent[sched.Parked] != parked {
			t.Errorf("want %v s at barriers, got\n%s", parked, strings.Join(r.Lines(true), "\n"))
		}
	}
}

func TestALargeFleetIsRepeatableAndShort(t *testing.T) {
	t.Parallel()
	tr := trial{hosts: 500, forks: 50, tasks: threeTasks, options: Options{Strategy: "linear"}}
	if r := tr.run(t); r.Total != 30*time.Second || r.peak != 50 {
		t.Errorf("1500 actions on 50 forks took %v, with %d at once", r.Total, r.peak)
	}
	tr.flags, tr.options.Strategy = Flags{Time: []string{"h*7=3s", "h1*/b=2s"}, Fail: []string{"h33/b"}, Unreachable: []string{"h44"}}, "free"
	first, second := tr.run(t), tr.run(t)
	if !slices.Equal(first.Lines(true), second.Lines(true)) {
		t.Error("two simulations differ")
	}
	if text := strings.Join(first.Lines(false), "\n"); strings.Count(text, "\n") > 30 || !strings.Contains(text, "1 failed, 1 unreachable") {
		t.Error(text)
	}
}

func TestTimesOfOneHost(t *testing.T) {
	t.Parallel()
	const probe = "  - {name: probe, ping: , register: r}\n"
	for name, tc := range map[string]struct {
		tasks, scenario string
		seconds         time.Duration
		exit            int
		note            string
	}{
		"a pause":         {tasks: "  - pause: {minutes: 2}", seconds: 120},
		"a loop's pauses": {tasks: "  - {ping: , loop: [1, 2, 3], loop_control: {pause: 10}}", seconds: 23},
		"a parallel loop": {tasks: "  - {ping: , loop: [1, 2, 3, 4, 5], loop_control: {parallel: 2}}", seconds: 3},
		"a handler":       {tasks: "  - {ping: , notify: h}\n  handlers:\n  - {name: h, ping: }", seconds: 2},
		"no change":       {tasks: "  - {ping: , notify: h}\n  handlers:\n  - {name: h, ping: }", scenario: "[[task]]\noutcome = 'ok'", seconds: 1},
		"a timeout":       {tasks: "  - {ping: , timeout: 7}", scenario: "time = '1m'", seconds: 7, exit: 2, note: "Timed out after 7"},
		"retries":         {tasks: "  - {ping: , retries: 5, delay: 10}", scenario: "[[task]]\noutcome = 'failed'\ncount = 2", seconds: 23},
		"a rescue":        {tasks: "  - {block: [{name: x, ping: }, ping: ], rescue: [pause: {seconds: 9}]}", scenario: "[[task]]\nname = 'x'\noutcome = 'failed'", seconds: 10},

		"an unknown condition": {tasks: probe + "  - {ping: , when: r.rc == 0}", seconds: 2, note: "its condition is taken to hold"},
		"an unknown guard":     {tasks: probe + "  - {fail: , when: r.rc != 0}\n  - ping:", seconds: 2, note: "it is skipped"},
		"an unknown assertion": {tasks: probe + "  - assert: {that: r.rc == 0}\n  - ping:", seconds: 2, note: "it is skipped"},
		"an unknown argument":  {tasks: probe + "  - ping: {data: '{{ r.stdout }}'}", seconds: 2, note: "it runs all the same"},
		"an unknown loop":      {tasks: probe + "  - {ping: , loop: '{{ r.lines }}'}", seconds: 2, note: "taken to have one item"},
		"an unknown until":     {tasks: "  - {ping: , register: r, until: r.rc == 0}", seconds: 1, note: "until is taken to hold"},
		"an unknown verdict":   {tasks: "  - {ping: , register: r, failed_when: r.rc > 1}", seconds: 1, note: "failed_when is left out"},
		"a hidden cause":       {tasks: "  - {ping: {data: '{{ hunter2 }}'}, no_log: true}", seconds: 1, note: "no_log hides why"},
		"a misled guard":       {tasks: probe + "  - {fail: {msg: oh}, when: r.rc is undefined}", seconds: 1, exit: 2, note: "the scenario did not say so: oh"},
		"a given result": {tasks: probe + "  - {ping: , loop: '{{ r.out.lines }}', when: r.rc == 3}",
			scenario: "[[task]]\nname = 'pro*'\nresult = { rc = 3, out = { lines = ['a', 'b'] } }", seconds: 3},
		"an idle rule": {tasks: probe, scenario: "[[task]]\nname = 'prob'", seconds: 1, note: "[[task]] 1 matched nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := trial{hosts: 1, tasks: tc.tasks, scenario: tc.scenario}.run(t)
			notes := strings.Join(r.noteLines(), "\n")
			if r.Total != tc.seconds*time.Second || r.ExitCode != tc.exit || !strings.Contains(notes, tc.note) || tc.note == "" && notes != "" {
				t.Errorf("got %v and the exit code %d, with the notes %q", r.Total, r.ExitCode, notes)
			}
		})
	}
}

func TestARecordedRunUnderAnotherStrategy(t *testing.T) {
	t.Parallel()
	play := new(journal.Play)
	for host, seconds := range map[string][]time.Duration{"h1": {9, 1, 1}, "h2": {1, 7, 2}} {
		for i, took := range seconds {
			play.Tasks = append(play.Tasks, journal.Task{Place: fmt.Sprint("/old/site.yml:", 4+i), Action: "ping", Host: host, Status: event.OK, Took: took * time.Second})
		}
	}
	// The recorded time is the whole loop's.
	tasks := strings.Replace(threeTasks, "name: b,", "name: b, loop: [1, 2], loop_control: {pause: 60},", 1)
	for strategy, want := range map[string]time.Duration{"linear": 9 + 7 + 2, "free": 9 + 1 + 1} {
		r := trial{hosts: 2, tasks: tasks, options: Options{Strategy: strategy, From: &journal.Run{Plays: []*journal.Play{play}}}}.run(t)
		if r.Total != want*time.Second || len(r.notes) > 0 {
			t.Errorf("%s took %v, with the notes %q", strategy, r.Total, r.noteLines())
		}
	}
}

func TestPatterns(t *testing.T) {
	t.Parallel()
	for p, want := range map[pattern]bool{"": true, "*": true, "abcb": true, "abc": false, "a*b": true, "*b*b": true, "*b*b*b": false, "abcb*b": false, "b*": false} {
		if p.matches("abcb") != want {
			t.Errorf("%q should give %v", p, want)
		}
	}
}
