package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	enums "go.temporal.io/api/enums/v1"
	"google.golang.org/protobuf/proto"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime"
)

// TestCluster shares one Temporal between clusters, each on a task queue of its own.
func TestCluster(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for name, test := range map[string]func(*testing.T, *server){
		"fleet": testFleet, "relaunch": testRelaunch, "cancel": testCancel, "fifty thousand hosts": testManyHosts,
		"refusals": testRefusals, "forged workflow": testForgedWorkflow, "secrets": testSecrets, "pin": testPin, "TLS": testTLS,
		"killed worker": testKilledWorker, "frozen worker": testFrozenWorker, "lost contact": testLostContact,
		"second signal": testSecondSignal, "client certificate": testClientCertificate, "written files": testWrittenFiles,
		"new passwords":   testNewPasswords,
		"untouched hosts": testUntouchedHosts, "no worker": testNoWorker, "passphrase": testPassphrase, "git key": testGitKey,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

func testFleet(t *testing.T, s *server) {
	const hosts = 49
	fleet := testenv.StartFleet(t, hosts)
	r := newRig(t, s, siteJob+"slices = 3\nsettings.forks = 'auto'\nvars = ['log']", `
    - shell: echo once >> {{ workdir }}/{{ log }}
    - {debug: , when: "inventory_hostname is search('7')"}
    - {fail: {msg: out of luck}, when: inventory_hostname == 'h13'}
    - assert: {that: "groups.fleet | length == 49"}`)
	inventory, err := os.ReadFile(fleet.Inventory)
	check(t, err)
	r.write("hosts.ini", string(inventory))
	var workers []*process
	for _, name := range []string{"a", "b", "c"} {
		workers = append(workers, r.worker(name, "--capacity", "17"))
	}
	output := r.run("launch site -e log=cluster", 2, " on a: ended", " on b: ended", " on c: ended",
		"fatal: [h13] fail (site.yml:6): out of luck", "failed: 1 failed, 48 ok")
	for i := 1; i <= hosts; i++ {
		if log, err := os.ReadFile(fmt.Sprintf("%s/work/h%d/cluster", fleet.Dir, i)); string(log) != "once\n" {
			t.Errorf("h%d has %q, %v", i, log, err)
		}
	}

	var single []string
	code, err := runtime.Run(t.Context(), runtime.Options{
		Playbooks: []string{r.path("project/site.yml")}, Inventory: []string{fleet.Inventory}, ExtraVars: []string{"log=single"},
		Events: func(e runtime.Event) {
			recap, _ := e.(runtime.Recap)
			for _, h := range recap.Hosts {
				single = append(single, fmt.Sprintf("%s : ok=%d changed=%d unreachable=%d failed=%d skipped=%d rescued=%d ignored=%d",
					h.Host, h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored))
			}
		},
	})
	if got := recap(output); err != nil || code != 2 || len(single) != hosts || !slices.Equal(got, single) {
		t.Errorf("the recap is\n%q\nbut a single run ends with %d, %v and\n%q", got, code, err, single)
	}
	contains(t, r.history(1, ""), "failed     ops  site -e log=\"cluster\"", "at sha256:", "on fleet: h1, h10, h11, h12, h13 and 44 more")
	contains(t, r.history(1, "--json"), `"user":"ops"`, `{"host":"h49","ok":2,`, `"state":"failed"`)
	r.run("workers", 0, "a       17", "b       17", "c       17")
	workers[0].signal(syscall.SIGTERM)
	workers[0].exits(t, 0)
}

var recapLine = regexp.MustCompile(`(?m)^\S+ +: (ok=|un).*$`)

func recap(output string) (lines []string) {
	for _, line := range recapLine.FindAllString(output, -1) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func idIn(output string) string { return regexp.MustCompile(`[0-9a-f]{16}`).FindString(output) }

func testRelaunch(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+"vars = ['word']", `
    - shell: test ! -e {{ dir }}/{{ item }}.broken
      loop: ["{{ inventory_hostname }}"]
    - lineinfile: {path: "{{ dir }}/{{ inventory_hostname }}.log", line: "{{ word }}", create: true}`)
	r.worker("a")
	r.write("h2.broken", "")
	r.run("launch site --check -e word=checked", 0)
	id := idIn(r.run("launch site --slices 2 --limit !h3 -e word={{6*7}}", 2, "(site.yml:4): non-zero return code", "1 failed, 2 ok"))
	check(t, os.Remove(r.path("h2.broken")))
	again := idIn(strings.SplitN(r.run("relaunch --failed "+id, 0, "hosts     1 of", "succeeded: 1 ok"), "launched", 2)[1])
	for host, want := range map[string]string{"h1": "{{6*7}}\n", "h2": "{{6*7}}\n", "h3": "", "h4": "{{6*7}}\n"} {
		if got := r.read(host + ".log"); got != want {
			t.Errorf("%s has %q, want %q", host, got, want)
		}
	}
	r.run("relaunch --failed "+again, 1, "left no host")
	r.run("relaunch --failed --key viewer "+id, 5, "may only check")
	r.run("launch site --slices 0", 2, "from 1 to 500")
	r.run("launch site --limit nobody", 1, "leaves no hosts")

	// A slice that loses a whole play never gets to the next, as a single run would have.
	r.write("project/site.yml", `[{hosts: "h1,h2", gather_facts: false, tasks: [{fail: , when: inventory_hostname == 'h1'}]}, {hosts: all, gather_facts: false, tasks: [debug: ]}]`)
	r.run("launch site --slices 2", 2, "1 failed, 2 ok, 1 unfinished")
	r.write("project/site.yml", `[{hosts: all, serial: 1, gather_facts: false, tasks: [debug: ]}]`)
	r.run("launch site --slices 2", 4, "site.yml:1: serial would act on each slice", "4 unfinished")
	r.run("launch site", 0, "4 ok")
}

// gated has each host note that it began, wait for the file "go", and note that it ended.
const gated = `
    - shell: echo $$ >> {{ dir }}/{{ inventory_hostname }}.began; until [ -e {{ dir }}/go -o ! -d {{ dir }} ]; do sleep 0.2; done
    - shell: echo once >> {{ dir }}/{{ inventory_hostname }}.ended`

func (r *rig) awaitBegun(hosts int) {
	r.Helper()
	eventually(r.T, "the hosts to begin", func() bool { return r.count("*.began") == hosts })
}

func testCancel(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, gated)
	r.worker("a", "--capacity", "2")
	caller := r.start("launch", "site", "--slices", "2")
	r.awaitBegun(2)
	caller.await(t, "results")
	id := idIn(caller.output())
	r.run("workers", 0, id)
	r.run("cancel --key viewer "+id, 5, "may only check")
	r.run("cancel --key stranger "+id, 5, "no user has the key")
	check(t, s.client.CancelWorkflow(t.Context(), id, "")) // unsigned, and so unheard
	r.run("status "+id, 0, "running", ": waiting")

	r.run("cancel "+id, 0)
	r.run("cancel --kill "+id, 0)
	output := caller.exits(t, 99, "cancelled by ops", "refused a cancel by viewer", "never began")
	if strings.Count(output, "the run was interrupted") != 1 {
		t.Errorf("the interruption is not told once:\n%s", output)
	}
	if r.count("*.began") != 2 || r.count("*.ended") != 0 || r.running("h1") || r.running("h2") {
		t.Errorf("%d hosts began and %d ended, or a task still runs", r.count("*.began"), r.count("*.ended"))
	}
	r.run("cancel "+id, 1, "has ended already")
	contains(t, r.history(1, ""), "cancelled  ops", "refused a cancel by SHA256:")
}

func testManyHosts(t *testing.T, s *server) {
	const hosts, warnsAt = 50_000, 256 << 10
	r := newRig(t, s, siteJob, " [debug: ]")
	var inventory strings.Builder
	for range hosts {
		fmt.Fprintf(&inventory, "i-%s\n", rand.Text()) // names that do not compress
	}
	r.write("hosts.ini", inventory.String())
	r.worker("a")
	output := r.run("launch site --slices 2", 0, "succeeded: 50000 ok", "ran alone")
	if got := len(recap(output)); got != hosts {
		t.Errorf("the recap has %d hosts", got)
	}
	for events := s.client.GetWorkflowHistory(t.Context(), idIn(output), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		check(t, err)
		if size := proto.Size(e); size >= warnsAt {
			t.Errorf("%s has %d bytes", e.GetEventType(), size)
		}
	}
}

func TestDev(t *testing.T) {
	t.Parallel()
	temporalTool(t)
	r := newRig(t, &server{address: fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))}, "", "")
	ending := syscall.SIGHUP
	if signal.Ignored(ending) { // under nohup
		ending = syscall.SIGTERM
	}
	dev := r.start("dev")
	defer func() {
		dev.signal(ending)
		dev.exits(t, 0)
		r.run("workers", 1, "cannot reach Temporal")
	}()
	dev.await(t, "ready worker=dev-1")
	dev.await(t, "ready worker=dev-2")
	r.run("launch hello --key drover-dev/key -e greeting=hi", 0, "succeeded: 6 ok")
	r.run("dev", 1, "listening at")
}
