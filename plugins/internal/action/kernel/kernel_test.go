package kernel

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
)

func text(data string) files.Text { return files.Text{Data: data, Exists: true} }

func TestSysctlPlan(t *testing.T) {
	for name, tc := range map[string]struct {
		task       sysctl
		file, live string
		want       sysctlPlan
	}{
		"all is right":           {sysctl{state: "present", reload: true, set: true}, "a.b = 1 2\n", "1\t2\n", sysctlPlan{}},
		"a later line wins":      {sysctl{state: "present"}, "a.b=1 2\na.b=0\n", "1\t2\n", sysctlPlan{write: true}},
		"the kernel has strayed": {sysctl{state: "present", reload: true}, "a.b=1 2\n", "0\n", sysctlPlan{reload: true}},
		"only the file matters":  {sysctl{state: "present"}, "a.b=1 2\n", "0\n", sysctlPlan{}},
		"sets it first":          {sysctl{state: "present", set: true}, "#a.b=1 2\n", "0\n", sysctlPlan{set: true, write: true}},
		"removes":                {sysctl{state: "absent", reload: true, set: true}, "a.b=0\n", "0\n", sysctlPlan{write: true, reload: true}},
		"has nothing to remove":  {sysctl{state: "absent", reload: true}, "a.bc = 0\n", "0\n", sysctlPlan{}},
	} {
		tc.task.name, tc.task.value = "a.b", "1 2"
		if got := tc.task.plan(text(tc.file), tc.live); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestModprobePlan(t *testing.T) {
	load, options := bootFile{loadFolder + "all.conf", text("br_net # why\n")}, bootFile{optionsFolder + "all.conf", text("options br_net a=1\noptions br_net b=\"x y\"\n")}
	for _, tc := range []struct {
		persistent, params string
		want               []string
	}{
		{"present", `b="x y" a=1`, nil},
		{"present", "a=2", []string{options.path, optionsFolder + "br_net.conf"}},
		{"absent", "", []string{load.path, options.path}},
	} {
		task := modprobe{name: "br_net", params: tc.params, persistent: tc.persistent}
		if got := task.plan([]bootFile{load, options}); !slices.Equal(got, tc.want) {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}
