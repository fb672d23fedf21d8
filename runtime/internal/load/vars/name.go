package vars

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// CheckName refuses a key that no expression could refer to as a variable.
func CheckName(key any) error {
	name, _ := key.(string)
	illegal := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	literals := []string{"true", "false", "none", "True", "False", "None", "not"}
	if name == "" || name[0] <= '9' || strings.ContainsFunc(name, illegal) || slices.Contains(literals, name) {
		return problem.New("Invalid variable name %s.", value.Repr(key)).
			Fix("use letters, digits and underscores, and begin with a letter or an underscore")
	}
	return nil
}
