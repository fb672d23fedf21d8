package files

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func TestApplyMode(t *testing.T) {
	for _, tc := range []struct {
		mode          string
		current, want int
		directory     bool
	}{
		{"0644", 0o777, 0o644, false},
		{"1777", 0, 0o1777, true},
		{"u=rw,g=r,o=", 0o4777, 0o640, false},
		{"a+X", 0o644, 0o644, false},
		{"a+X", 0o744, 0o755, false},
		{"a+X", 0o644, 0o755, true},
		{"+w", 0o444, 0o644, false},
		{"g=u-w", 0o700, 0o750, false},
		{"ug+s,o+t", 0o755, 0o7755, true},
		{"u+t,o+s", 0o755, 0o755, true},
		{"100600", 0, 0o600, false},
		{"au+x", 0, -1, false},
		{"a-u", 0o644, 0o044, false},
		{"u=q", 0, -1, false},
		{"rw", 0, -1, false},
		{"u+r,", 0, 0o400, false},
	} {
		got, err := ApplyMode(tc.mode, tc.current, 0o022, tc.directory)
		if err != nil {
			got = -1
		}
		if got != tc.want {
			t.Errorf("%s on %o: got %o, %v; want %o", tc.mode, tc.current, got, err, tc.want)
		}
	}
}

func TestAProbeAsksOnlyForWhatIsNeeded(t *testing.T) {
	for attrs, want := range map[Attrs]int{
		{Mode: "0644", Owner: "root"}: 1,
		{Mode: "u=rwX,go=rX"}:         1,
		{Mode: "u+x"}:                 2,
		{Flags: "+i"}:                 2,
	} {
		if got := len(Ops(attrs.Probe("/f", true))); got != want {
			t.Errorf("%+v takes %d operations, want %d", attrs, got, want)
		}
	}
}

func TestPlan(t *testing.T) {
	node := Node{
		Entry: abi.Entry{Path: "/f", Kind: abi.File, Mode: 0o4755, Owner: "root"}, Flags: "ae",
		SELinux: true, Label: Label{"system_u", "object_r", "tmp_t", "s0"}, DefaultLabel: Label{"system_u", "object_r", "etc_t", "s0"},
	}
	for name, tc := range map[string]struct {
		attrs           Attrs
		needed, setMode bool
		command         []string
	}{
		"all as asked":             {attrs: Attrs{Mode: "4755", Owner: "root", Group: "0", Flags: "=a", Label: Label{2: "tmp_t"}}},
		"a flag that is not there": {attrs: Attrs{Flags: "-i"}},
		"set-id outlives a chown":  {Attrs{Mode: "4755", Owner: "app"}, true, true, nil},
		"a new flag":               {Attrs{Flags: "+i"}, true, false, []string{"chattr", "+i", "/f"}},
		"the policy's type":        {Attrs{Label: Label{2: "_default"}}, true, false, []string{"chcon", "-h", "-t", "etc_t", "/f"}},
	} {
		c, err := tc.attrs.Plan(node)
		var command []string
		for _, op := range c.Rest() {
			command = append(command, op.(*Program).Argv...)
		}
		if err != nil || c.Needed() != tc.needed || (c.Attrs.Mode != nil) != tc.setMode || !slices.Equal(command, tc.command) {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

func TestASurveyAnswersForEachPath(t *testing.T) {
	probes := (&Attrs{Mode: "+x", Flags: "i"}).Probes(false, "/a", "/b")
	probes[0].survey.Stdout = "umask 0027\nflags ----i---e--\nnext\nflags \nlabel u:r:t:s0:c1\nnext\n"
	a, b := probes[0].Node(), probes[1].Node()
	if a.Flags != "ie" || a.SELinux || b.Flags != "" || b.Umask != 0o027 || b.Label != (Label{"u", "r", "t", "s0:c1"}) {
		t.Errorf("got %+v and %+v", a, b)
	}
}
