package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/internal/testenv"
)

var cutLinks = flag.Bool("cut-links", false, "run TestNetworkFaults, which needs root and takes minutes")

// The networks. Temporal and the callers are in the test's own namespace, where both
// bridges are too. The hosts have another, and each worker has its own.
const (
	toTemporal = "10.1.0."
	toHosts    = "10.2.0."
)

// TestNetworkFaults cuts a worker's links, so that packets are lost without a word.
func TestNetworkFaults(t *testing.T) {
	if !*cutLinks && !testenv.InThrowaway() {
		t.Skip(`run it with "make test-network"`)
	}
	if !testenv.Throwaway(t) {
		return
	}
	for _, network := range []string{toTemporal, toHosts} {
		ip(t, "link add %s up type bridge", bridge(network))
	}
	ip(t, "address add %s1/24 dev %s", toTemporal, bridge(toTemporal))
	s := startServerAt(t, "0.0.0.0") // all addresses of this namespace, which has no way out
	s.address = fmt.Sprint(toTemporal, "1:", s.port)
	hosts := startHosts(t)
	for name, test := range map[string]func(*networked){
		"from Temporal, briefly": testBriefCuts(toTemporal), "from the hosts, briefly": testBriefCuts(toHosts),
		"from Temporal": testCutFromTemporal, "from Temporal, repeatable": testCutAndRepeated,
		"from the hosts": testCutFromHosts, "from both": testCutFromBoth,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := &networked{rig: newRig(t, s, "heartbeat_timeout = '20s'\n"+siteJob, gated)}
			n.write("hosts.ini", "h[1:2] dir="+n.dir+" "+hosts+"\n")
			test(n)
		})
	}
}

func ip(t *testing.T, format string, args ...any) {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, "ip", "apt-get install iproute2"), strings.Fields(fmt.Sprintf(format, args...))...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", cmd, err, out)
	}
}

func bridge(network string) string { return "br" + strings.Split(network, ".")[1] }

// A machine is a network namespace. Its number is the end of its addresses.
type machine struct {
	t      *testing.T
	number int32
}

var machines atomic.Int32

func newMachine(t *testing.T, networks ...string) machine {
	m := machine{t, 1 + machines.Add(1)}
	ip(t, "netns add m%d", m.number)
	m.ip("link set lo up")
	for _, network := range networks {
		ip(t, "link add %s up type veth peer name %s netns m%d", m.port(network), bridge(network), m.number)
		m.ip(fmt.Sprintf("address add %s%d/24 dev %s", network, m.number, bridge(network)))
		m.ip("link set up " + bridge(network))
	}
	m.mend(networks...)
	return m
}

func (m machine) ip(args string) {
	check(m.t, m.enter(exec.Command("ip", strings.Fields(args)...)).Run())
}

func (m machine) port(network string) string { return fmt.Sprint(bridge(network), "m", m.number) }

// cut takes the machine's ports off their bridges. Its own ends stay up, so it learns nothing.
func (m machine) cut(networks ...string) {
	for _, network := range networks {
		ip(m.t, "link set %s nomaster", m.port(network))
	}
}

func (m machine) mend(networks ...string) {
	for _, network := range networks {
		ip(m.t, "link set %s master %s", m.port(network), bridge(network))
	}
}

func (m machine) enter(cmd *exec.Cmd) *exec.Cmd {
	cmd.Args = append([]string{"nsenter", fmt.Sprint("--net=/run/netns/m", m.number), cmd.Path}, cmd.Args[1:]...)
	cmd.Path = testenv.Tool(m.t, "nsenter", "apt-get install util-linux")
	return cmd
}

// startHosts starts OpenSSH on a machine, and returns the variables that reach it.
func startHosts(t *testing.T) string {
	m, dir := newMachine(t, toHosts), testenv.PublicDir(t)
	address := fmt.Sprint(toHosts, m.number)
	testenv.NewKey(t, dir+"/key")
	check(t, os.WriteFile(dir+"/known_hosts", fmt.Appendf(nil, "%s %s", address, ssh.MarshalAuthorizedKey(testenv.NewKey(t, dir+"/host_key"))), 0o600))
	sshd := exec.Command(testenv.Tool(t, "sshd", "apt-get install openssh-server"), "-De", "-f", os.DevNull, "-h", dir+"/host_key")
	for _, option := range []string{"ListenAddress " + address, "AuthorizedKeysFile " + dir + "/key.pub", "StrictModes no", "MaxStartups 100", "SetEnv HOME=" + dir, "Subsystem sftp internal-sftp"} {
		sshd.Args = append(sshd.Args, "-o", option)
	}
	testenv.Serve(t, m.enter(sshd), "Server listening on ", 1)
	return fmt.Sprintf("ansible_host=%s ansible_ssh_private_key_file=%s/key ansible_ssh_common_args='-F none -o ServerAliveInterval=7 -o UserKnownHostsFile=%[2]s/known_hosts'", address, dir)
}

// A networked is a rig whose hosts h1 and h2 are reached by SSH.
type networked struct{ *rig }

func (n *networked) worker(name string) (machine, *process) {
	m := newMachine(n.T, toTemporal, toHosts)
	p := spawn(n.T, m.enter(n.command("worker", "--name", name)))
	p.await(n.T, "ready")
	return m, p
}

// begin launches the job on a new worker, a, and returns once both hosts are at their first task.
func (n *networked) begin() (a machine, worker *process, id string) {
	a, worker = n.worker("a")
	id = n.detach("launch site")
	n.awaitBegun(2)
	return a, worker, id
}

func (n *networked) awaitKilled() {
	eventually(n.T, "the tasks to be killed", func() bool { return !n.running("h1") && !n.running("h2") })
}

// relaunch sees that nothing went on after a fault, and that the same worker then does the rest.
func (n *networked) relaunch(id string) {
	if ended := n.count("*.ended"); ended > 0 {
		n.Errorf("%d hosts went on to the next task", ended)
	}
	n.write("go", "")
	n.run("relaunch --failed "+id, 0, "on a: ended", "succeeded: 2 ok")
	n.eachEndedOnce("h1", "h2")
}

func testBriefCuts(network string) func(*networked) {
	return func(n *networked) {
		n.write("cluster.toml", strings.Replace(n.read("cluster.toml"), "'20s'", "'1m'", 1))
		a, _, id := n.begin()
		a.cut(network)
		n.write("go", "")
		time.Sleep(10 * time.Second) // the length of the fault
		a.mend(network)
		n.run("status --wait "+id, 0, "succeeded: 2 ok")
		n.eachEndedOnce("h1", "h2")
	}
}

func testCutFromTemporal(n *networked) {
	a, _, id := n.begin()
	a.cut(toTemporal)
	n.awaitKilled()
	time.Sleep(2 * time.Minute) // long enough for TCP to back off, or give up
	_, worker := n.worker("b")  // to close the launch
	n.run("status --wait "+id, 4, "on a: lost", "unknown: 2 unknown")
	worker.kill()
	a.mend(toTemporal)
	n.relaunch(id)
}

func testCutAndRepeated(n *networked) {
	n.write("cluster.toml", strings.Replace(n.read("cluster.toml"), siteJob, siteJob+"repeatable = true", 1))
	// The repeat fails if the first run's task is still there.
	n.write("project/site.yml", strings.Replace(n.read("project/site.yml"), "tasks:", `tasks:
    - shell: "! kill -0 $(head -1 {{ dir }}/{{ inventory_hostname }}.began)"`, 1))
	a, worker, id := n.begin()
	n.worker("b")
	a.cut(toTemporal)
	eventually(n.T, "the repeat", func() bool { return strings.Count(n.read("h1.began")+n.read("h2.began"), "\n") == 4 })
	a.mend(toTemporal)
	worker.await(n.T, "slice lost")
	n.write("go", "")
	n.run("status --wait "+id, 0, "on a: lost", "on b: ended", "succeeded: 2 ok")
	n.eachEndedOnce("h1", "h2")
}

func testCutFromHosts(n *networked) {
	a, _, id := n.begin()
	a.cut(toHosts)
	n.run("status --wait "+id, 4, "on a: ended", "failed: 2 unreachable")
	n.run("launch site", 4, "failed: 2 unreachable")
	a.mend(toHosts)
	n.relaunch(id)
}

func testCutFromBoth(n *networked) {
	a, worker, id := n.begin()
	a.cut(toTemporal, toHosts)
	worker.await(n.T, "slice lost")
	if !n.running("h1") {
		n.Error("a task was killed through a link that is cut")
	}
	n.write("go", "") // so the command runs to its end
	n.awaitKilled()
	a.mend(toTemporal, toHosts)
	n.run("status --wait "+id, 4, "on a: lost", "unknown: 2 unknown")
	n.relaunch(id)
}
