package vars

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// CheckName refuses a key that no expression could refer to as a variable.
func CheckName(key any) error {
	name, _ := key.(string)
	if !isName(name) {
		return problem.New("Invalid variable name %s.", value.Repr(key)).
			Fix("use letters, digits and underscores, and begin with a letter or an underscore")
	}
	return nil
}

func isName(name string) bool {
	switch name {
	case "", "true", "false", "none", "True", "False", "None", "not":
		return false
	}
	for i, c := range []byte(name) {
		if c != '_' && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return true
}
