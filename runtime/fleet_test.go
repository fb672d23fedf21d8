package runtime_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime"
)

// An outcome is what a run reported.
type outcome struct {
	code     int
	recap    runtime.Recap
	messages map[string]string // of each host's last task
}

func run(t *testing.T, o runtime.Options) outcome {
	t.Helper()
	out := outcome{messages: map[string]string{}}
	o.Events = func(e runtime.Event) {
		switch e := e.(type) {
		case runtime.Recap:
			out.recap = e
		case runtime.TaskDone:
			out.messages[e.Host] = fmt.Sprint(e.Values.At("msg"))
		}
	}
	var err error
	if out.code, err = runtime.Run(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	return out
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// converge applies the benchmark's playbook. Settings are names and values in turn.
func converge(t *testing.T, fleet *testenv.Fleet, settings ...string) outcome {
	o := runtime.Options{Playbooks: []string{testenv.Path(t, "bench/workloads/converge.yml")}, Inventory: []string{fleet.Inventory}, Settings: map[string]string{}}
	for pair := range slices.Chunk(settings, 2) {
		o.Settings[pair[0]] = pair[1]
	}
	return run(t, o)
}

// tree describes every file below dir: its path, mode, and content or target.
func tree(t *testing.T, dir string) (lines []string) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path) // a folder has none
		target, _ := os.Readlink(path)  // nor has a file a target
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s %v %q %s", path, info.Mode(), content, target), dir, ""))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestConvergeMatchesAnsible(t *testing.T) {
	t.Parallel()
	ansible := testenv.Tool(t, "ansible-playbook", "micromamba create -p DIR -c conda-forge ansible-core=2.20.3, and put DIR/bin on PATH")
	ours, theirs := testenv.StartFleet(t, 3), testenv.StartFleet(t, 3)
	recapLine := regexp.MustCompile(`(?m)^h\d+ +: ok=.*$`)
	for _, which := range []string{"first", "second"} {
		peer := exec.Command(ansible, "-i", theirs.Inventory, testenv.Path(t, "bench/workloads/converge.yml"))
		peer.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_HOME="+testenv.PublicDir(t),
			"ANSIBLE_CONFIG="+testenv.Path(t, "bench/workloads/tuned.cfg"), "ANSIBLE_SSH_ARGS=-o ControlMaster=auto -o ControlPersist=3s")
		output, err := peer.CombinedOutput()
		if err != nil {
			t.Fatalf("Ansible's %s run: %v\n%s", which, err, output)
		}
		var got, want []string
		for _, line := range recapLine.FindAllString(string(output), -1) {
			want = append(want, strings.Join(strings.Fields(line), " "))
		}
		for _, h := range converge(t, ours).recap.Hosts {
			got = append(got, fmt.Sprintf("%s : ok=%d changed=%d unreachable=%d failed=%d skipped=%d rescued=%d ignored=%d",
				h.Host, h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored))
		}
		got, want = append(got, tree(t, ours.Dir+"/work")...), append(want, tree(t, theirs.Dir+"/work")...)
		if !slices.Equal(got, want) {
			t.Errorf("after the %s run:\n%s\nbut Ansible has:\n%s", which, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestAnUnchangedTaskTakesOneRoundTrip(t *testing.T) {
	t.Parallel()
	const hosts, remoteItems = 4, 13 // eight tasks, and a loop of five
	fleet := testenv.StartFleet(t, hosts)
	converge(t, fleet)
	second := converge(t, fleet, "read_ahead", "false")
	if r := second.recap; second.code != 0 || r.Handshakes != hosts || r.RoundTrips != hosts*remoteItems {
		t.Errorf("exit %d after %d handshakes and %d round trips, want %d and %d", second.code, r.Handshakes, r.RoundTrips, hosts, hosts*remoteItems)
	}
	for _, h := range second.recap.Hosts {
		if h.Changed != 0 {
			t.Errorf("%s changed %d tasks in the second run", h.Host, h.Changed)
		}
	}
}

func TestAHundredHostsEditOneFile(t *testing.T) {
	t.Parallel()
	const hosts = 100
	shared := filepath.Join(t.TempDir(), "shared")
	out := run(t, runtime.Options{
		Playbooks: []string{write(t, "site.yml", `[{hosts: all, gather_facts: false, tasks: [lineinfile: {path: "{{ shared }}", line: "{{ inventory_hostname }}", create: true}]}]`)},
		Inventory: []string{testenv.StartFleet(t, hosts).Inventory},
		ExtraVars: []string{"shared=" + shared},
		Settings:  map[string]string{"forks": "auto"},
	})
	content, err := os.ReadFile(shared)
	lines := strings.Fields(string(content))
	if slices.Sort(lines); out.code != 0 || err != nil || len(lines) != hosts || len(slices.Compact(lines)) != hosts {
		t.Errorf("exit %d and %v, with the lines %v: %v", out.code, err, lines, out.messages)
	}
}

func TestAHostThatIsDownOrHasAnotherKeyFailsAlone(t *testing.T) {
	t.Parallel()
	fleet := testenv.StartFleet(t, 2)
	other := knownhosts.Line([]string{fleet.Address(1)}, testenv.NewKey(t, filepath.Join(t.TempDir(), "key")))
	extra := fmt.Sprintf("h2 ansible_ssh_common_args='-F /dev/null -o UserKnownHostsFile=%s'\ndown ansible_host=127.0.0.1 ansible_port=%d\n",
		write(t, "known_hosts", other+"\n"), testenv.ReservePort(t))
	out := run(t, runtime.Options{
		Playbooks: []string{testenv.Path(t, "bench/workloads/ping.yml")},
		Inventory: []string{fleet.Inventory, write(t, "extra.ini", extra)},
	})
	want := []runtime.Tally{{Host: "down", Unreachable: 1}, {Host: "h1", OK: 1}, {Host: "h2", Unreachable: 1}}
	if out.code != 4 || !slices.Equal(out.recap.Hosts, want) {
		t.Errorf("exit %d with %+v", out.code, out.recap.Hosts)
	}
	if !strings.Contains(out.messages["down"], "connection refused") || !strings.Contains(out.messages["h2"], "has changed") {
		t.Errorf("the causes are %q", out.messages)
	}
}

func TestAnAsyncJobOutlivesItsConnectionAndItsRun(t *testing.T) {
	t.Parallel()
	fleet := testenv.StartFleet(t, 1)
	for _, tasks := range []string{`
    - {shell: "until [ -e {{ workdir }}/go ]; do sleep 0.1; done; echo late; printf 'a\\rb' >&2", async: 120, poll: 0, register: job}
    - meta: reset_connection
    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: status, failed_when: status is finished}
    - copy: {content: "{{ job.ansible_job_id }}", dest: "{{ workdir }}/id"}`, `
    - file: {path: "{{ workdir }}/go", state: touch}
    - async_status: {jid: "{{ lookup('file', workdir ~ '/id') }}"}
      register: status
      until: status is finished
      retries: 600
      delay: 0.1
    - {command: {argv: [echo, $HOME], strip_empty_ends: false}, async: 60, poll: 0, register: job}
    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: whole, until: whole is finished, retries: 600, delay: 0.1}
    - {shell: exit 4, async: 60, poll: 0, register: job}
    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: bad, until: bad is finished, retries: 600, delay: 0.1, ignore_errors: true}
    - {command: sleep 60, async: 1, poll: 1, register: overdue, ignore_errors: true}
    - {shell: echo out; exit 3, async: 60, poll: 1, register: polled, ignore_errors: true}
    - {file: {path: "{{ workdir }}/any", state: touch}, async: 60, poll: 1, register: touched}
    - {copy: {content: x, dest: "{{ workdir }}/any"}, async: 60, register: copied, ignore_errors: true}
    - assert:
        that:
          - status.stdout == 'late' and status.rc == 0
          - status.stderr_lines == ['a', 'b']
          - whole.cmd == ['echo', '$HOME'] and whole.stdout[0] == '/' and whole.stdout != whole.stdout | trim and whole is changed
          - bad is failed and bad.rc == 4 and bad.cmd == 'exit 4' and bad.start <= bad.end
          - "'did not complete' in overdue.msg"
          - polled.rc == 3 and polled.stdout == 'out' and polled is failed
          - touched is changed and touched is finished
          - "'does not support async' in copied.msg"`,
	} {
		book := write(t, "site.yml", "- hosts: all\n  gather_facts: false\n  tasks:"+tasks)
		if out := run(t, runtime.Options{Playbooks: []string{book}, Inventory: []string{fleet.Inventory}}); out.code != 0 {
			t.Fatalf("exit %d: %v", out.code, out.messages)
		}
	}
}

func TestAnUnknownSettingIsRefused(t *testing.T) {
	t.Parallel()
	_, err := runtime.Run(t.Context(), runtime.Options{Settings: map[string]string{"frks": "1"}})
	if err == nil || !strings.Contains(err.Error(), `no setting "frks"`) {
		t.Errorf("got %v", err)
	}
}
