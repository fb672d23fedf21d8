package runtime_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime"
)

// Tasks for random playbooks. PATH is a file in a host's folder, on a disk that all share.
var (
	looks = []string{
		`stat: {path: "PATH", get_mime: false, get_attributes: false}`,
		`slurp: {src: "PATH"}, ignore_errors: true`,
		`slurp: {src: "PATH"}, ignore_errors: true, delegate_to: localhost`,
		`slurp: {src: "PATH"}, ignore_errors: true, register: seen, until: seen is success, retries: 1, delay: 0`,
		`copy: {dest: "PATH", content: "one\n"}, check_mode: true`,
	}
	changes = []string{
		`copy: {dest: "PATH", content: "TEXT\n"}, notify: stamp`,
		`lineinfile: {path: "PATH", line: TEXT, create: true}`,
		`lineinfile: {path: "PATH", line: TEXT, create: true}, delegate_to: localhost`,
		`file: {path: "PATH", state: absent}`,
		`shell: "echo TEXT >>PATH"`,
		`shell: "echo TEXT >>PATH", async: 60, poll: 1`,
		`shell: {cmd: "echo TEXT >PATH", creates: "PATH"}`,
		`set_fact: {piped: "{{ lookup('pipe', 'echo TEXT >>' ~ path) }}"}, vars: {path: "PATH"}`,
		`fetch: {src: "{{ disk }}/source", dest: "PATH", flat: true}`,
	}
)

// randomPlaybook returns one for three hosts, with each kind of change among its looks. It has
// only one possible outcome, since hosts use each other's files only in lockstep.
func randomPlaybook(dice *rand.Rand) string {
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	var text strings.Builder
	tasks := 0
	add := func(task, owner, file string) {
		tasks++
		task = strings.NewReplacer("PATH", "{{ "+owner+" }}/"+file, "TEXT", fmt.Sprint("text", tasks)).Replace(task)
		fmt.Fprintf(&text, "  - {name: task%d, %s}\n", tasks, task)
	}
	play := func(strategy string) {
		fmt.Fprintf(&text, "- hosts: all\n  gather_facts: false\n  strategy: %s\n", strategy)
		text.WriteString(`  handlers: [{name: stamp, shell: "echo stamp >>{{ own }}/b"}]` + "\n  tasks:\n")
	}

	play("linear\n  serial: " + pick("0", "0", "2"))
	for _, i := range dice.Perm(len(changes)) {
		file := pick("a", "b")
		add(pick(looks...), pick("own", "next"), pick("a", "b"))
		add(changes[i]+", when: "+pick("true", "inventory_hostname == 'h0'", "inventory_hostname == 'h1'"), pick("own", "next"), file)
		add(pick(looks[:2]...)+`, loop: ["{{ own }}", "{{ next }}"]`, "item", file)
		if dice.IntN(len(changes)) == 0 {
			add("meta: flush_handlers", "", "")
		}
	}
	for _, strategy := range []string{"free", "host_pinned", "rolling"} {
		play(strategy)
		file := pick("a", "b")
		for _, task := range []string{pick(looks...), pick(changes...), pick(looks...)} {
			add(task, "own", file)
		}
	}
	return text.String()
}

// A site is where such playbooks run.
type site struct {
	*testing.T
	dir string
}

func (s site) put(name, text string) string {
	path := filepath.Join(s.dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		s.Fatal(err)
	}
	return path
}

// run applies a playbook to a new disk. It returns what each task found, and what the disk holds then.
func (s site) run(playbook string, forks int, readAhead bool) (lines []string, used int) {
	disk, inventory := filepath.Join(s.dir, "disk"), ""
	if err := os.RemoveAll(disk); err != nil {
		s.Fatal(err)
	}
	s.put("disk/source", "fetched\n")
	for i := range 3 {
		s.put(fmt.Sprintf("disk/h%d/a", i), "one\n")
		s.put(fmt.Sprintf("disk/h%d/b", i), "two\n")
		inventory += fmt.Sprintf("h%d ansible_connection=local ansible_async_dir=%s/jobs own=%s/h%[1]d next=%[3]s/h%d\n", i, s.dir, disk, (i+1)%3)
	}
	note := func(host, task string, status any, values value.Dict) {
		stat, _ := values.At("stat").(value.Dict)
		lines = append(lines, fmt.Sprint(task, " ", host, " ", status, " ", values.At("content"), " ", stat.At("checksum"), " ", values.At("attempts")))
	}
	_, err := runtime.Run(s.Context(), runtime.Options{
		Playbooks: []string{s.put("site.yml", playbook)}, Inventory: []string{s.put("hosts.ini", inventory)}, Vars: map[string]any{"disk": disk},
		Settings: map[string]string{"read_ahead": fmt.Sprint(readAhead), "forks": fmt.Sprint(forks), "cache_dir": s.dir + "/cache", "journal_key": s.dir + "/key"},
		Events: func(e runtime.Event) {
			switch e := e.(type) {
			case runtime.ItemDone:
				note(e.Host, fmt.Sprint(e.Task.Name, e.Label), e.Status, e.Values)
			case runtime.TaskDone:
				note(e.Host, e.Task.Name, e.Status, e.Values)
			case runtime.Recap:
				used = e.ReadAhead.Used
			}
		},
	})
	if err != nil {
		s.Fatalf("%v\n%s", err, playbook)
	}
	slices.Sort(lines)
	return append(lines, tree(s.T, disk)...), used
}

// newSite returns one with hints of its own. It shares the user's compiled plugins.
func newSite(t *testing.T) site {
	s := site{t, t.TempDir()}
	s.put("cache/hints/README", "")
	if user, err := os.UserCacheDir(); err == nil && os.MkdirAll(user+"/drover/wasm", 0o700) == nil {
		_ = os.Symlink(user+"/drover/wasm", s.dir+"/cache/wasm") // without it they are compiled again
	}
	return s
}

// SEEDS=200 makes this a long search.
func TestReadingAheadChangesNoResult(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(cmp.Or(os.Getenv("SEEDS"), "3"))
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, dice, forks := newSite(t), rand.New(rand.NewPCG(seed, 1)), 2+int(seed%2)
			playbook, used := randomPlaybook(dice), 0
			want, _ := s.run(playbook, forks, false)
			check := func(hints string) {
				got, n := s.run(playbook, forks, true)
				if used += n; !slices.Equal(got, want) {
					differs := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return slices.Contains(want, line) })
					t.Fatalf("with %s hints, these differ:\n%s\n%s", hints, strings.Join(differs, "\n"), playbook)
				}
			}
			check("no")
			check("the right")
			s.run(randomPlaybook(dice), forks, true)
			check("another playbook's")
			files, _ := filepath.Glob(s.dir + "/cache/hints/[0-9a-f]*")
			for _, file := range files {
				s.put("cache/hints/"+filepath.Base(file), "drover hints 1\n"+playbook)
			}
			if check("garbled"); used == 0 || len(files) != 1 {
				t.Errorf("%d answers were read ahead, and %d files of hints kept", used, len(files))
			}
		})
	}
}

func TestNoHostFallsBehindWhatAnotherSawForIt(t *testing.T) {
	t.Parallel()
	const look, first = `stat: {path: "{{ data }}"}, register: seen`, `, when: "inventory_hostname == 'h0'"`
	const nextPlay = `}]}, {hosts: all, gather_facts: false, connection: local, tasks: [{debug: `
	for name, task := range map[string]string{
		"run_once":                look + ", run_once: true",
		"an earlier play":         look + first + nextPlay,
		"until":                   look + ", until: seen.stat.size == 3" + first,
		"retries":                 look + ", retries: 1" + first,
		"until on the controller": `set_fact: {text: "{{ lookup('file', data) }}"}, register: seen, until: seen.ansible_facts.text == 'new'` + first,
		"wait_for":                `wait_for: {path: "{{ data }}", search_regex: new}` + first,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			playbook := s.put("site.yml", `[{hosts: all, gather_facts: false, connection: local, tasks: [
  {stat: {path: /}}, {name: meanwhile, debug: }, {`+task+`}, {name: read, slurp: {src: "{{ data }}"}}]}]`)
			for range 2 { // the second run has hints
				var read []any
				_, err := runtime.Run(t.Context(), runtime.Options{
					Playbooks: []string{playbook}, Inventory: []string{"h0,h1,"}, Vars: map[string]any{"data": s.put("data", "older")},
					Settings: map[string]string{"cache_dir": s.dir + "/cache", "journal_key": s.dir + "/key"},
					Events: func(e runtime.Event) {
						switch done, _ := e.(runtime.TaskDone); {
						case done.Task == nil:
						case done.Task.Name == "meanwhile":
							s.put("data", "new") // as a daemon would
						case done.Task.Name == "read":
							read = append(read, done.Values.At("content"))
						}
					},
				})
				if want := base64.StdEncoding.EncodeToString([]byte("new")); err != nil || !slices.Equal(read, []any{want, want}) {
					t.Fatalf("the hosts read %v, want %s on both; error %v", read, want, err)
				}
			}
		})
	}
}

func TestLooksShareARoundTrip(t *testing.T) {
	t.Parallel()
	const hosts = 4
	s, fleet := newSite(t), testenv.StartFleet(t, hosts)
	within := func(what string, perHost int, settings ...string) {
		settings = append(settings, "cache_dir", s.dir+"/cache", "journal_key", s.dir+"/key")
		if r := converge(t, fleet, settings...).recap; r.Handshakes != hosts || r.RoundTrips > hosts*perHost {
			t.Errorf("%s: %d handshakes and %d round trips, want %d and at most %d", what, r.Handshakes, r.RoundTrips, hosts, hosts*perHost)
		}
	}
	within("the first run", 25)
	within("the second run", 3)
	within("with few forks", 3, "forks", "2")
	for _, forks := range []string{"2", "4"} {
		if err := os.RemoveAll(s.dir + "/cache/hints"); err != nil {
			t.Fatal(err)
		}
		within("with no hints", 5, "forks", forks)
	}
}

func TestAWaitingHostLogsInOnlyForItsOwnTask(t *testing.T) {
	t.Parallel()
	fleet := testenv.StartFleet(t, 6)
	// In each, the first two hosts keep both forks for a moment.
	for name, tc := range map[string]struct {
		play       string
		handshakes int
	}{
		"a later batch":       {`serial: 3, tasks: [command: "false"]`, 3},
		"delegation":          {`tasks: [{shell: sleep 0.05, delegate_to: h1}]`, 1},
		"a condition":         {`tasks: [{shell: sleep 0.1, when: "inventory_hostname < 'h3'"}]`, 2},
		"a lookup's verdict":  {`tasks: [{shell: sleep 0.1, when: "lookup('pipe', 'echo ' ~ inventory_hostname) < 'h3'"}]`, 2},
		"run_once":            {`tasks: [{shell: sleep 0.1, run_once: true}]`, 1},
		"an action that naps": {`tasks: [wait_for: {timeout: "{{ 1 if inventory_hostname < 'h3' else 0 }}"}]`, 0},
		"a failure before":    {`tasks: [{shell: sleep 0.1, delegate_to: localhost, failed_when: true}, ping: ]`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := run(t, runtime.Options{
				Playbooks: []string{write(t, "site.yml", "[{hosts: all, gather_facts: false, "+tc.play+"}]")},
				Inventory: []string{fleet.Inventory}, Settings: map[string]string{"forks": "2"}, Transient: true,
			})
			if out.recap.Handshakes != tc.handshakes {
				t.Errorf("%d handshakes, want %d", out.recap.Handshakes, tc.handshakes)
			}
		})
	}
}
