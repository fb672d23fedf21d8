package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
)

var members = []string{"vm1", "vm2", "vm3"}

// TestRollouts runs the manual's two examples on Debian's etcd, HAProxy and nginx, under load.
func TestRollouts(t *testing.T) {
	t.Parallel()
	if !testenv.Booted(t, testenv.Machines{Count: 4, Packages: testenv.Path(t, "cmd/drover/testdata/rollout/packages")}) {
		return
	}
	for name, test := range map[string]func(*testing.T, *example){"etcd": testEtcd, "haproxy": testHAProxy} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := &example{t: t, dir: testenv.Path(t, "examples/"+name), home: t.TempDir(), dice: rand.New(rand.NewPCG(1, 2))}
			// A busy test machine must not bring on an election by itself.
			write(t, filepath.Join(e.home, "groups"), "[etcd]\nvm[1:3] election_timeout=5000\n[web]\nvm[1:3]\n[balancer]\nvm4\n")
			e.run(0, "install.yml")
			test(t, e)
		})
	}
}

// An example is a project, and the machines that it runs on.
type example struct {
	t         *testing.T
	dir, home string
	dice      *rand.Rand
}

// try runs drover, and kills it once it has told of that many events, unless that is 0.
func (e *example) try(killAt int, args ...string) (exit int, events []string) {
	e.t.Helper()
	cmd := drover(e.t, e.dir, slices.Concat([]string{"run", "-i", testenv.Inventory, "-i", filepath.Join(e.home, "groups"), "--output", "json"}, args)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(cmd.Env, "HOME=/root", "XDG_STATE_HOME="+e.home), &stderr
	stdout, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		e.t.Fatal(err)
	}
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		if events = append(events, lines.Text()); len(events) == killAt {
			_ = cmd.Process.Kill() // it may have ended
		}
	}
	exit = exitCode(cmd.Wait())
	if strings.Contains(stderr.String(), "finished without a failure") { // the kill came too late
		exit = 0
	}
	return exit, append(events, stderr.String())
}

// run returns how many events it has told of.
func (e *example) run(want int, args ...string) int {
	e.t.Helper()
	exit, events := e.try(0, args...)
	if exit != want {
		e.t.Fatalf("%v: exit %d, want %d:\n%s", args, exit, want, strings.Join(events, "\n"))
	}
	return len(events)
}

// survive kills a run of about that many events at points drawn by lot, and resumes it until it ends by itself.
func (e *example) survive(want, length int, vars string) {
	e.t.Helper()
	const kills, first = 4, 6 // by that event, the run has a journal
	args := []string{"site.yml", "-e", vars}
	var all []string
	for n := 0; ; n++ {
		killAt := 0
		if n < kills {
			killAt = first + e.dice.IntN(length/2)
		}
		exit, events := e.try(killAt, args...)
		all = append(append(all, events...), fmt.Sprintf("exit %d, with a kill at %d", exit, killAt))
		if exit == want {
			e.t.Logf("%s: exit %d after %d kills", vars, exit, n)
			return
		} else if exit != -1 {
			e.t.Fatalf("%s: want exit %d:\n%s", vars, want, strings.Join(all, "\n"))
		}
		args = []string{"--resume", "last", "--rerun-unknown", "-e", vars}
	}
}

func ssh(t *testing.T, host, script string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "ssh", host, script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s on %s: %v\n%s", script, host, err, output)
	}
	return strings.TrimSpace(string(output))
}

// steadily calls work over and over, until stop is called.
func steadily(t *testing.T, work func(n int)) (stop func()) {
	stopped := make(chan struct{})
	var worker sync.WaitGroup
	worker.Go(func() {
		for n := 0; ; n++ {
			select {
			case <-stopped:
				return
			case <-time.After(10 * time.Millisecond):
				work(n)
			}
		}
	})
	stop = sync.OnceFunc(func() {
		close(stopped)
		worker.Wait()
	})
	t.Cleanup(stop)
	return stop
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// get returns the release that a server answers with.
func get(host string) (release string, err error) {
	response, err := client.Get("http://" + host + "/")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("status %d: %w", response.StatusCode, err)
	}
	return response.Header.Get("X-Release"), nil
}

func testHAProxy(t *testing.T, e *example) {
	// A release with this page is healthy until it comes to the last server.
	ssh(t, "vm1", "echo new >/var/www/html/new.html")
	ssh(t, "vm2", "echo new >/var/www/html/new.html")
	served := map[string]int{}
	stop := steadily(t, func(int) {
		release, err := get("vm4")
		if served[release]++; err != nil {
			t.Errorf("a request was dropped: %v", err)
		}
	})
	serves := func(want string) {
		t.Helper()
		for _, host := range members {
			if release, err := get(host); release != want {
				t.Fatalf("%s has the release %q, want %s: %v", host, release, want, err)
			}
		}
		if stat := ssh(t, "vm4", "echo show stat -1 4 -1 | socat stdio /run/haproxy/admin.sock"); strings.Count(stat, ",no check,") != len(members) {
			t.Fatalf("a server is out of the pool:\n%s", stat)
		}
	}

	good := e.run(0, "site.yml", "-e", "release=2")
	serves("2")
	bad := e.run(2, "site.yml", "-e", "release=3 page=new.html")
	serves("2")
	e.survive(2, bad, "release=4 page=new.html")
	serves("2")
	e.run(2, "--resume", "last", "--rerun-unknown", "-e", "release=4 page=new.html")
	serves("2")
	e.survive(0, good, "release=5")
	serves("5")
	if stop(); served["3"] == 0 {
		t.Errorf("no request met the release that was rolled back: %v", served)
	}
	t.Logf("requests by release: %v", served)
}

// etcd sends a request to a member's JSON gateway.
func etcd(host, method string, request, reply any) error {
	body, _ := json.Marshal(request)
	response, err := client.Post("http://"+host+":2379/v3/"+method, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return json.NewDecoder(response.Body).Decode(reply)
}

// An outage runs from before a member is told to stop until it has joined the others again.
type outage struct {
	host     string
	from, to int64
}

const watchEtcd = `mkdir -p /etc/systemd/system/etcd.service.d && cat >/etc/systemd/system/etcd.service.d/watch.conf <<'E' && systemctl daemon-reload
[Unit]
StartLimitIntervalSec=0
[Service]
ExecStop=+/bin/sh -c 'date +%%s%%N >>/run/outages'
ExecStartPost=+/bin/sh -c 'date +%%s%%N >>/run/outages'
E`

// takeOutages returns those since it was last called, and fails if two overlap.
func takeOutages(t *testing.T) (order []string) {
	t.Helper()
	var all []outage
	for _, host := range members {
		for times := range slices.Chunk(strings.Fields(ssh(t, host, "touch /run/outages; cat /run/outages; rm /run/outages")), 2) {
			from, _ := strconv.ParseInt(times[0], 10, 64)
			to, _ := strconv.ParseInt(times[len(times)-1], 10, 64)
			if all = append(all, outage{host, from, to}); to <= from {
				t.Fatalf("%s has not come back", host)
			}
		}
	}
	slices.SortFunc(all, func(a, b outage) int { return cmp.Compare(a.from, b.from) })
	for i, o := range all {
		if i > 0 && o.from < all[i-1].to {
			t.Errorf("the quorum was lost: %s stopped while %s was down", o.host, all[i-1].host)
		}
		order = append(order, o.host)
	}
	return slices.Compact(order)
}

// lead makes a member the leader.
func lead(t *testing.T, host string) {
	t.Helper()
	ssh(t, host, `etcdctl --endpoints 10.99.0.11:2379,10.99.0.12:2379,10.99.0.13:2379 move-leader "$(etcdctl endpoint status | cut -d, -f2 | tr -d ' ')"`)
}

func testEtcd(t *testing.T, e *example) {
	for _, host := range members {
		ssh(t, host, watchEtcd)
	}
	var acknowledged []string
	stop := steadily(t, func(n int) {
		key := fmt.Sprint("key", n)
		if etcd(members[n%len(members)], "kv/put", map[string][]byte{"key": []byte(key)}, new(any)) == nil {
			acknowledged = append(acknowledged, key)
		}
	})
	runs := func(count string) {
		t.Helper()
		for _, host := range members {
			if env := ssh(t, host, "tr '\\0' ' ' </proc/$(systemctl show -P MainPID etcd)/environ"); !strings.Contains(env+" ", "ETCD_SNAPSHOT_COUNT="+count+" ") {
				t.Fatalf("%s does not run with %s: %s", host, count, env)
			}
		}
	}
	restartsWithLast := func(leader string, restart func()) {
		t.Helper()
		lead(t, leader)
		restart()
		if order := takeOutages(t); len(order) != len(members) || order[len(order)-1] != leader {
			t.Errorf("the members restarted as %v, and %s led", order, leader)
		}
	}

	var length int
	restartsWithLast("vm1", func() { length = e.run(0, "site.yml", "-e", "snapshot_count=50000") })
	runs("50000")
	restartsWithLast("vm2", func() { e.survive(0, length, "snapshot_count=60000") })
	runs("60000")
	e.run(2, "site.yml", "-e", "snapshot_count=many")
	runs("60000")
	if order := takeOutages(t); len(order) != 1 {
		t.Errorf("a configuration that does not start reached %v", order)
	}

	stop()
	for _, host := range members {
		var stored struct{ Kvs []struct{ Key []byte } }
		if err := etcd(host, "kv/range", map[string][]byte{"key": []byte("key"), "range_end": []byte("kez")}, &stored); err != nil {
			t.Fatal(err)
		}
		has := map[string]bool{}
		for _, kv := range stored.Kvs {
			has[string(kv.Key)] = true
		}
		if i := slices.IndexFunc(acknowledged, func(key string) bool { return !has[key] }); i >= 0 || len(acknowledged) == 0 {
			t.Errorf("%s lacks write %d of the %d that were acknowledged", host, i, len(acknowledged))
		}
	}
	t.Logf("%d writes were acknowledged", len(acknowledged))
}
