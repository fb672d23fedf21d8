package task

import (
	"slices"
	"testing"
)

func TestCoreActionsAreDocumented(t *testing.T) {
	docs := coreDocs()
	for name, action := range coreActions {
		var documented []string
		for _, arg := range docs[name].args {
			documented = append(append(documented, arg.Name), arg.Aliases...)
		}
		slices.Sort(documented)
		if docs[name].text == "" || !action.open && !slices.Equal(documented, slices.Sorted(slices.Values(action.args))) {
			t.Errorf("%s takes %v, and core_docs.go describes %v", name, action.args, documented)
		}
	}
}
