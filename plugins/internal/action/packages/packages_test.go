package packages

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
)

func TestDNFPlan(t *testing.T) {
	for _, tc := range []struct {
		task        dnf
		names, want string
	}{
		{dnf{}, "have", "[]"},
		{dnf{}, "have new @group", "[[install new @group]]"},
		{dnf{update: true}, "have", "[[makecache --refresh]]"},
		{dnf{state: "latest"}, "have new", "[[install new] [upgrade have]]"},
		{dnf{state: "latest", updateOnly: true, security: true}, "have new", "[[upgrade --security have]]"},
		{dnf{state: "latest"}, "*", "[[upgrade]]"},
		{dnf{state: "absent"}, "new", "[]"},
		{dnf{state: "removed"}, "have ne*", "[[remove --setopt=clean_requirements_on_remove=false have ne*]]"},
		{dnf{autoremove: true}, "", "[[autoremove]]"},
	} {
		if got := fmt.Sprint(tc.task.plan(strings.Fields(tc.names), map[string]bool{"have": true})); got != tc.want {
			t.Errorf("%s %s: got %s, want %s", tc.task.state, tc.names, got, tc.want)
		}
	}
}

func TestWithoutDowngrades(t *testing.T) {
	table := "Installing:\n new noarch 1-1 r 5 k\nDowngrading:\n app noarch 1-1 r 5 k\n\nTransaction Summary\n new\n"
	got := withoutDowngrades([]string{"install", "app-1", "/x/app-1-1.noarch.rpm", "app < 2", "app-doc-1", "new-1"}, table)
	if fmt.Sprint(got) != "[install app-doc-1 new-1]" {
		t.Errorf("got %q", got)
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

func TestParsePackage(t *testing.T) {
	for _, tc := range [][3]string{
		{"apk", "ca-certificates-bundle-20240705-r0", "ca-certificates-bundle[{version 20240705} {release r0}]"},
		{"apk", "WARNING: opening a-b-c: no such file", "[]"},
		{"pacman", "zlib 1:1.3-1", "zlib[{version 1:1.3-1}]"},
		{"rpm", "key\t1\t2\t3\t(none)", "key[{version 1} {release 2} {epoch 3} {arch <nil>}]"},
		{"apt", "gone\t1\tall\tmisc\tdeinstall ok config-files", "[]"},
	} {
		if got := fmt.Sprint(parsePackage(tc[0], tc[1])); got != tc[2] {
			t.Errorf("%q: got %s", tc[1], got)
		}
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
