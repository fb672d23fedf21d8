package packages

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/plugins/internal/files"
)

func TestDNFPlan(t *testing.T) {
	s := rpmSystem{
		installed: parseRPMs("have 0:2-1 noarch\nmini 1:1-1 x86_64\n"),
		provided:  []string{"have = 2-1", "tool = 1-1", "mta", "/bin/x"},
		available: parseRPMs("tool 0:1-1 noarch r\nhave 0:1-1 noarch r\nhave 0:10-1 noarch r\n"),
	}
	for _, tc := range []struct {
		task        dnf
		names, want string
	}{
		{dnf{}, "have,have-2,have>=1,mini-1:1-1.x86_64,mta>3,/bin/x,have-1", "[]"},
		{dnf{}, "tool,have-10,have<2,@group,ha*", "[[install tool have-10 have<2 @group ha*]]"},
		{dnf{downgrade: true}, "have-1", "[[install have-1]]"},
		{dnf{state: "latest"}, "mta,new", "[[install new] [upgrade mta]]"},
		{dnf{updateOnly: true, security: true}, "have,new", "[[upgrade-minimal --security have]]"},
		{dnf{updateOnly: true, security: true, five: true}, "have", "[[upgrade --security have]]"},
		{dnf{state: "absent"}, "tool,new,ne*", "[]"},
		{dnf{state: "absent", autoremove: true}, "mta,ha*", "[[remove mta ha*] [autoremove]]"},
	} {
		if got := fmt.Sprint(tc.task.commands(tc.task.plan(strings.Split(tc.names, ","), s), false)); got != tc.want {
			t.Errorf("%s %s: got %s, want %s", tc.task.state, tc.names, got, tc.want)
		}
	}
}

func TestVersionsSortAsRPMDoes(t *testing.T) {
	program := testenv.Tool(t, "rpm", "apt-get install rpm")
	ascending := strings.Fields("1.0~~ 1.0~rc1 1.0 1.0^git1 1.0a 1.0.b 1.0.1 1.9 1.010 1.99999999999999999999999")
	for i, a := range ascending {
		if i > 0 {
			if order, err := exec.Command(program, "-E", "%{lua:print(rpm.vercmp('"+ascending[i-1]+"', '"+a+"'))}").Output(); string(order) != "-1\n" {
				t.Fatalf("rpm does not put %s after %s: %s %v", a, ascending[i-1], order, err)
			}
		}
		for j, b := range ascending {
			if got := compareRPM(a, b); got != max(-1, min(1, i-j)) {
				t.Errorf("compareRPM(%s, %s) = %d", a, b, got)
			}
		}
	}
}

func TestAPKPlan(t *testing.T) {
	for _, tc := range []struct {
		task        apk
		names, want string
	}{
		{apk{state: "present"}, "curl git git=2.4", "[] false"},
		{apk{state: "present"}, "curl libcurl git=3", "[add libcurl git=3] true"},
		{apk{state: "latest"}, "curl", "[add --upgrade curl] false"},
		{apk{state: "absent"}, "git vim", "[del --purge git] true"},
		{apk{state: "absent"}, "vim", "[] false"},
		{apk{upgrade: true, available: true}, "", "[upgrade --available] false"},
	} {
		if got := fmt.Sprint(tc.task.plan(strings.Fields(tc.names), []string{"curl", "libcurl", "git"}, []string{"curl", "git=2.4"})); got != tc.want {
			t.Errorf("%s %s: got %s, want %s", tc.task.state, tc.names, got, tc.want)
		}
	}
	output := "fetch x\n( 9/10) Installing libcurl (8.9.0-r0)\n(10/10) Upgrading git (2.4-r0 -> 2.5-r0)\nOK: 9 MiB in 20 packages\n"
	if got := fmt.Sprint(changedPackages(output)); got != "[libcurl git]" {
		t.Errorf("changed: %s", got)
	}
}

func TestAPKFacts(t *testing.T) {
	got := fmt.Sprint(apkFacts("WARNING: opening a-b-c: no such file\nca-certificates-bundle-20240705-r0\n"))
	if got != "[[{name ca-certificates-bundle} {version 20240705} {release r0}]]" {
		t.Errorf("got %s", got)
	}
}

func TestPipPrediction(t *testing.T) {
	for spec, want := range map[string]bool{
		"my_app": false, "My.App[a,b]>=1.9, <2": false, "my-app==1.10.0": false, "my-app==1.*": false, "my-app~=1.2": false, "beta==2b1": false,
		"other": true, "my-app<1.10": true, "my-app!=1.10": true, "my-app~=1.2.0": true, "beta>=3": true, "git+https://example.org/my-app": true,
	} {
		specs, err := (&pip{names: strings.Split(spec, ",")}).specs()
		if got := wouldChange("present", specs, "My-App==1.10\nbeta==2b1\n"); err != nil || len(specs) != 1 || got != want {
			t.Errorf("%s: read as %q, %v; change: %v", spec, specs, err, got)
		}
	}
}

func TestEditRepositories(t *testing.T) {
	const other = "# kept\n[other]\nname=O\n"
	options := map[string]string{"name": "A", "baseurl": "x\ny"}
	for _, tc := range []struct {
		before  string
		options map[string]string
		after   string
	}{
		{other, options, other + "[a]\nbaseurl = x\n\ty\nname = A\n\n"},
		{"[a]\nname=A\nbaseurl=x\n  y\n", options, "[a]\nname=A\nbaseurl=x\n  y\n"},
		{"[a]\nname=B\ncost=1\n[b]\nname=B", options, "[a]\nbaseurl = x\n\ty\nname = A\n\n[b]\nname=B\n"},
		{other + "[a]\nname=A\n", nil, other},
		{other, nil, other},
		{"[a]\nname=A\n", nil, ""},
	} {
		if got := editRepositories(files.Text{Data: tc.before, Exists: true}, "a", tc.options); got.Data != tc.after || got.Exists != (tc.after != "") {
			t.Errorf("%q: got %+v", tc.before, got)
		}
	}
}
