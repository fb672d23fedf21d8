package apt

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk"
)

var sample = parseSystem("100\n50\namd64\nnone\n" +
	"app\tamd64\t1.9-1\tinstall ok installed\t\n" +
	"app\ti386\t1.0\tinstall ok installed\t\n" +
	"lib\tall\t1:1.0\thold ok installed\t\n" +
	"mail\tamd64\t1.0\tinstall ok installed\tother, mta (= 1)\n" +
	"gone\tamd64\t1.0\tdeinstall ok config-files\t\n" +
	"half\tamd64\t1.0\tinstall ok half-configured\t\n" +
	"\fPackage: lib\nArchitecture: amd64\nAuto-Installed: 1\n\nPackage: app\nArchitecture: amd64\nAuto-Installed: 0\n")

var policy = parsePolicy(`app:
  Installed: 1.9-1
  Candidate: 1.10-1
  Version table:
     2.0~rc1 100
        100 file:/srv/backports ./ Packages
     1.10-1 500
        500 file:/srv/debs ./ Packages
 *** 1.9-1 100
        100 /var/lib/dpkg/status
mta:
  Installed: (none)
  Candidate: (none)
  Version table:
half:
  Candidate: 1.0
 *** 1.0 500
gone:
  Candidate: 1.0
     1.0 500
`)

func wishesOf(t *testing.T, names string) []wish {
	t.Helper()
	wishes, err := (&apt{names: strings.Fields(names)}).wishes()
	if err != nil {
		t.Fatal(err)
	}
	return wishes
}

func TestPlanInstall(t *testing.T) {
	for _, tc := range []struct {
		names               string
		latest, onlyUpgrade bool
		want                string
	}{
		{names: "app app:amd64 app:i386 app=1.9-1 app>=1.2 mta", want: "[] []"},
		{names: "lib", want: "[] [lib]"},
		{names: "gone half", want: "[gone=1.0 half=1.0] []"},
		{names: "app=1.1* app=2*", want: "[app=1.10-1 app=2.0~rc1] []"},
		{names: "app>=1.10", want: "[app=1.10-1] []"},
		{names: "app", latest: true, want: "[app=1.10-1] []"},
		{names: "app=1.9*", latest: true, want: "[] []"},
		{names: "mta", latest: true, want: "[] []"},
		{names: "app=1.*", want: "[app=1.10-1] []"},
		{names: "gone app", latest: true, onlyUpgrade: true, want: "[app=1.10-1] []"},
		{names: "app>=3", want: "no available installation candidate for app>=3"},
		{names: "app nothing", want: "No package matching 'nothing' is available"},
	} {
		plan, err := planInstall(wishesOf(t, tc.names), sample, policy, tc.latest, tc.onlyUpgrade)
		got := sdk.Sprintf("%v %v", plan.install, plan.keep)
		if err != nil {
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}

func TestPlanRemoval(t *testing.T) {
	for _, tc := range []struct {
		names string
		purge bool
		want  string
	}{
		{"app gone half nothing", false, "app"},
		{"gone half", true, "gone half"},
		{"*", true, ""},
		{"a* app", false, "app"},
		{"*:i386", false, "app:i386"},
		{"app=2", false, ""},
	} {
		names, _ := planRemoval(wishesOf(t, tc.names), sample, tc.purge)
		if got := strings.Join(names, " "); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"--allow-remove-essential", "a=1=2", "a<=1", "=1"} {
		if _, err := (&apt{names: []string{name}}).wishes(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestVersionsSortAsDpkgDoes(t *testing.T) {
	dpkg := testenv.Tool(t, "dpkg", "use Debian")
	ascending := strings.Fields("1.0~~ 1.0~rc1 1.0 1.0-1 1.0-1+b1 1.0a 1.0+dfsg 1.0.1 1.9 1.010 1.99999999999999999999999 2-3-1 1:0.1")
	for i, a := range ascending {
		if i > 0 && exec.Command(dpkg, "--compare-versions", ascending[i-1], "lt", a).Run() != nil {
			t.Fatalf("dpkg does not put %s after %s", a, ascending[i-1])
		}
		for j, b := range ascending {
			if got := compareVersions(a, b); got != max(-1, min(1, i-j)) {
				t.Errorf("compareVersions(%s, %s) = %d", a, b, got)
			}
		}
	}
	if compareVersions("0:1.01-0", "1.1") != 0 {
		t.Error("zeros matter")
	}
}

func TestReadTransaction(t *testing.T) {
	const start = "Reading package lists...\nReading state information...\n"
	for output, want := range map[string]bool{
		"0 upgraded, 0 newly installed, 0 to remove and 3 not upgraded.\n":                                    false,
		"10 upgraded, 0 newly installed, 0 to remove and 0 not upgraded.\n":                                   true,
		"0 upgraded, 0 newly installed, 1 downgraded, 0 to remove and 0 not upgraded.\n":                      true,
		"0 upgraded, 0 newly installed, 0 to remove and 0 not upgraded.\n1 not fully installed or removed.\n": true,
		"Del app 1.0 [1 kB]\n": true,
		"":                     false,
	} {
		if got, summary := readTransaction(start + output); got != want || !strings.HasPrefix(output, summary) {
			t.Errorf("%q: got %v, %q", output, got, summary)
		}
	}
}

func TestSources(t *testing.T) {
	want := parseSource("deb [arch=amd64]  https://me:pw@example.org/a-b stable main")
	line := "deb [arch=amd64] https://me:pw@example.org/a-b stable main"
	if got := fileName(want.text); got != "example_org_a_b" {
		t.Errorf("the file is %s", got)
	}
	for _, tc := range []struct {
		before      string
		present     bool
		file, after string
	}{
		{"# keep\ndeb  x y", true, "new", "# keep\ndeb  x y\n" + line + "\n"},
		{line + " # why\n", true, "", line + " # why\n"},
		{"#" + line + " #why\n", true, "old", line + " # why\n"},
		{"deb x y\n" + line + "\n# " + line + "\n", false, "old", "deb x y\n# " + line + "\n"},
		{"# " + line + "\n", false, "", "# " + line + "\n"},
		{line + " contrib\n", false, "", line + " contrib\n"},
		{line, false, "old", ""},
	} {
		listing := "old\x00" + strings.ReplaceAll(tc.before, "\n", "\nold\x00")
		file, after := strings.Join(planSources(listing, want, tc.present, "new"), " "), editSources(tc.before, want, tc.present)
		if file != tc.file || after.Data != tc.after || after.Exists != (tc.after != "") {
			t.Errorf("%+v: edits %q, giving %+v", tc, file, after)
		}
	}
	source, path, err := (&repository{repo: "ppa:deadsnakes"}).wanted("noble")
	if err != nil || source.text != "deb https://ppa.launchpadcontent.net/deadsnakes/ppa/ubuntu noble main" || path != sourcesFolder+"/ppa_deadsnakes_noble.list" {
		t.Errorf("a PPA gives %v in %s, %v", source, path, err)
	}
}
