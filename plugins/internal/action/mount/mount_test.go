package mount

import (
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
)

func TestPlan(t *testing.T) {
	const right, stale = "/dev/a\t/my\\040data ext4 defaults # note\n", "/dev/a /my\\040data ext4 ro 0 0\n"
	mounted := point{exists: true, mounted: true, fromSource: true}
	for _, tc := range []struct {
		state, table string
		found        point
		want         plan
	}{
		{"mounted", right, mounted, plan{}},
		{"mounted", "#" + right, point{}, plan{mkdir: true, edit: true, mount: true}},
		{"mounted", stale, mounted, plan{edit: true, remount: true}},
		{"present", stale, point{}, plan{edit: true}},
		{"absent", stale, mounted, plan{unmount: true, edit: true, rmdir: true}},
		{"absent", "", mounted, plan{}},
		{"absent_from_fstab", stale, mounted, plan{edit: true}},
		{"unmounted", right, point{exists: true}, plan{}},
		{"ephemeral", "", mounted, plan{remount: true}},
	} {
		task := mount{entry: entry{"/dev/a", "/my data", "ext4", "defaults", "0", "0"}, state: tc.state}
		if got, err := task.plan(files.Text{Data: tc.table, Exists: true}, tc.found); err != nil || got != tc.want {
			t.Errorf("%+v: got %+v, %v", tc, got, err)
		}
	}
}

func TestSwapAreas(t *testing.T) {
	const none, swap = "/a none swap sw 0 0\n", "/b swap swap sw 0 0\n"
	for _, tc := range []struct {
		source, path string
		present      bool
		want, gone   string
	}{
		{"/c", "none", true, none + swap + "/c none swap sw 0 0\n", ""},
		{"/c", "none", false, none + swap, ""},
		{"", "none", false, swap, "/a"},
		{"/c", "swap", true, none + "/c swap swap sw 0 0\n", "/b"},
		{"/c", "swap", false, none, "/b"},
	} {
		got, displaced := entry{tc.source, tc.path, "swap", "sw", "0", "0"}.edit(files.Text{Data: none + swap, Exists: true}, tc.present)
		if got.Data != tc.want || displaced.source != tc.gone {
			t.Errorf("%+v: got %q in place of %v", tc, got.Data, displaced)
		}
	}
}
