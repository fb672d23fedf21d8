package file

import (
	"testing"

	"github.com/drover-run/drover/sdk"
)

func TestWhereAWindowsFileIsFetchedTo(t *testing.T) {
	for _, tc := range []struct {
		src  string
		flat bool
		want string // "" if it is refused
	}{
		{`C:\logs\a [1].txt`, false, "web/C:/logs/a [1].txt"},
		{`C:\logs\a.txt`, true, "a.txt"},
		{`\\nas\c$\a.txt`, false, "web/nas/c$/a.txt"},
		{`C:\..\..\db\a.txt`, false, ""},
		{`C:\logs\..`, true, ""},
	} {
		f := fetch{src: tc.src, dest: sdk.File{Name: "out/"}, flat: tc.flat}
		if got, err := f.below("web", true); got != tc.want || (err != nil) != (tc.want == "") {
			t.Errorf("%+v: got %q, %v", tc, got, err)
		}
	}
}
