package apt

import (
	"strings"
	"testing"
)

func TestDivertPlan(t *testing.T) {
	local := diversion{"LOCAL", "/f.distrib"}
	for name, tc := range map[string]struct {
		task     divert
		found    diversion
		noRename bool
		want     string
	}{
		"adds":                   {divert{rename: true}, diversion{}, true, "d --rename --local --add /f;"},
		"removes":                {divert{state: "absent", holder: "p"}, local, true, "d --no-rename --remove /f;"},
		"replaces, renaming not": {divert{holder: "p", to: "/g", rename: true}, local, true, "d --no-rename --remove /f;d --no-rename --package p --divert /g --add /f;"},
		"on an old dpkg":         {divert{}, diversion{}, false, "d --local --add /f;"},
	} {
		tc.task.path = "/f"
		got := ""
		for _, argv := range tc.task.plan(diverter{"d", tc.noRename}, tc.found) {
			got += strings.Join(argv, " ") + ";"
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
