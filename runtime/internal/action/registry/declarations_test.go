package registry

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/internal/value"
)

func TestCoreActionsAreDeclaredInFull(t *testing.T) {
	for name := range CoreNames() {
		d := declared[name]
		if d.doc == "" || len(d.args) == 0 {
			t.Errorf("%s lacks its text or its arguments", name)
		}
		for _, arg := range append([]any{d.freeForm, d.required}, d.unevaluated...) {
			if arg != "" && !slices.Contains(d.names, value.Str(arg)) {
				t.Errorf("%s names %v, which is not among its arguments %v", name, arg, d.names)
			}
		}
	}
}
