package ufw

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/sdktest"
)

func init() { sdk.Register(Plugins...) }

// running is what [survey] prints of a firewall that allows port 22, less the lines that do not count.
const running = `/usr/sbin/ufw
/usr/bin/grep
-P INPUT DROP
-N ufw-user-input
-N ufw-user-output
-N ufw-user-forward
read iptables
version = "0.36.2"
/etc/default/ufw:IPV6=no
/etc/default/ufw:DEFAULT_INPUT_POLICY="DROP"
/etc/default/ufw:DEFAULT_OUTPUT_POLICY="ACCEPT"
/etc/default/ufw:DEFAULT_FORWARD_POLICY="DROP"
/etc/default/ufw:DEFAULT_APPLICATION_POLICY="SKIP"
/etc/ufw/ufw.conf:ENABLED=yes
/etc/ufw/ufw.conf:LOGLEVEL=low
/etc/ufw/after.rules:*filter
/etc/ufw/after6.rules:*filter
/etc/ufw/before.rules:*filter
/etc/ufw/before6.rules:*filter
/etc/ufw/user.rules:### tuple ### allow tcp 22 0.0.0.0/0 any 0.0.0.0/0 in
/etc/ufw/user6.rules:*filter
/proc/sys/net/ipv4/ip_forward:0
`

// calls runs a task on a target whose survey never changes, and returns how ufw was called.
func calls(t *testing.T, files map[string]string, found string, args abi.Dict) (calls []string) {
	t.Helper()
	host := sdktest.Host{Files: files, Answer: func(op abi.Op) error {
		run := op.(*abi.Exec)
		if _, words, ok := strings.Cut(run.Script, "set -- /usr/sbin/ufw "); ok {
			words, _, _ = strings.Cut(words, "\n")
			calls = append(calls, words)
		} else if run.Stdout = found; files[stampFile] != "" {
			run.Stdout += stampFile + ":" + files[stampFile]
		}
		return nil
	}}
	if _, err := host.Action("ufw", args); err != nil {
		t.Fatal(err)
	}
	if len(calls) == 0 && len(host.Ops) != 1 {
		t.Errorf("a settled task took %d operations", len(host.Ops))
	}
	return calls
}

func TestUfwRunsOnlyInDoubt(t *testing.T) {
	const allow, status = "allow from any to any port 22 proto tcp", "status verbose"
	asked := []string{status, allow, status}
	for name, tc := range map[string]struct {
		old, replaced string
		want          []string
	}{
		"the rule is there":     {},
		"another action":        {"allow tcp", "deny tcp", []string{allow}},
		"a comment":             {"0 in\n", "0 in comment=61\n", []string{allow}},
		"another version":       {"0.36.2", "0.37", asked},
		"no right to look":      {"read iptables\n", "", asked},
		"a chain is missing":    {"-N ufw-user-output\n", "", asked},
		"a tuple made by hand":  {"any 0.0.0.0/0", "any 10.0.0.1/8", asked},
		"rules in another home": {"/etc/ufw/user6", "/lib/ufw/user6", asked},
	} {
		got := calls(t, map[string]string{}, strings.Replace(running, tc.old, tc.replaced, 1), abi.DictOf("rule", "allow", "to_port", "22", "proto", "tcp"))
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestTheStampVouchesOnlyForWhatWasLoaded(t *testing.T) {
	enable, deny := abi.DictOf("state", "enabled"), abi.DictOf("default", "deny")
	edited, hooked := running+"/etc/ufw/before.rules:COMMIT\n", running+"hook\n"
	files := map[string]string{}
	for i, tc := range []struct {
		found string
		args  abi.Dict
		calls int
	}{
		{running, enable, 1}, {running, enable, 0},
		{running, deny, 1}, {running, deny, 0}, {running, enable, 0},
		{running, abi.DictOf("default", "allow"), 1},
		{running, abi.DictOf("state", "reloaded", "logging", "low"), 2},
		{strings.Replace(running, "INPUT DROP", "INPUT ACCEPT", 1), deny, 1},
		{edited, deny, 1}, {edited, deny, 0},
		{hooked, deny, 1}, {hooked, deny, 1},
	} {
		if got := calls(t, files, tc.found, tc.args); len(got) != tc.calls {
			t.Errorf("task %d: got %q, want %d calls", i, got, tc.calls)
		}
	}
}

func TestNormalForms(t *testing.T) {
	for text, want := range map[string]string{
		"10.1.2.3/16": "10.1.0.0/16", "10.1.2.3/32": "10.1.2.3", "2001:DB8:0::1/64": "2001:db8::1/64", "::1/128": "::1",
		"10.0.0.0/255.0.0.0": "", "::ffff:a00:1": "", "fe80::1%eth0": "", "any": "",
	} {
		if got, _ := normalAddress(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{"443,80:90,80": "80,80:90,443", "any": "any", "022": "", "90:80": "", "65536": "", "80,": "", "ssh": ""} {
		if got := normalPorts(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestProfilePorts(t *testing.T) {
	for text, want := range map[string][]port{
		"a:[Web]\na:ports = 80,443/tcp|53\na:[Mail]\na:ports=25": {{"80,443", "tcp"}, {"53", "any"}},
		"a:[Web]\na:ports=80\nb:[Web]\nb:ports=81":               nil,
		"a:[Web]\na:ports=80\na: |81":                            nil,
		"a:[Web]\nb:ports=80":                                    nil,
		"a.dpkg-old:[Web]\na.dpkg-old:ports=80":                  nil,
	} {
		if got := profilePorts(text, "Web"); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestPosition(t *testing.T) {
	const numbered = "Status: active\n\n[ 1] 22 ALLOW IN Anywhere\n[ 2] 80 ALLOW IN Anywhere\n[ 3] 22 (v6) ALLOW IN Anywhere (v6)\n"
	for p, want := range map[position]string{
		{"zero", 9}: "insert 9", {"first-ipv4", 0}: "insert 1", {"last-ipv4", 0}: "insert 2",
		{"first-ipv6", 0}: "insert 3", {"last-ipv6", -1}: "insert 2", {"last-ipv6", 1}: "",
	} {
		if got := strings.Join(p.words(numbered), " "); got != want {
			t.Errorf("%v: got %q, want %q", p, got, want)
		}
	}
}
