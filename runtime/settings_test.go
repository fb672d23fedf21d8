package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover-run/drover/runtime"
)

func TestCheckSettingsAgreesWithOpen(t *testing.T) {
	for _, tc := range []struct{ name, value, want string }{
		{"forks", "auto", "<nil>"},
		{"tags", "a,b", "<nil>"},
		{"journal", "false", "<nil>"},
		{"frks", "1", `did you mean "forks"?`},
		{"forks", "many", `forks: "many" is neither auto nor`},
		{"gathering", "eager", "is not one of implicit"},
		{"journal", "true", "keeps no journal"},
	} {
		r := runtime.Request{Settings: map[string][]string{tc.name: {tc.value}}, NoJournal: true}
		err := r.CheckSettings()
		_, opening := runtime.Open(r, runtime.Caller{})
		if !strings.Contains(fmt.Sprint(err), tc.want) || runtime.ExitCode(err) != runtime.ExitCode(opening) {
			t.Errorf("%s = %s: got %v, and Open gives %v; want %s", tc.name, tc.value, err, opening, tc.want)
		}
	}
}
