package files

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Dir returns all of path but its last name. Unlike path.Dir it leaves .. alone,
// whose meaning depends on the links before it.
func Dir(path string) string {
	i := strings.LastIndexByte(strings.TrimRight(path, "/"), '/')
	switch {
	case i > 0:
		return path[:i]
	case strings.HasPrefix(path, "/"):
		return "/"
	}
	return "."
}

// Base returns what follows the last slash in path.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Join returns name as seen from dir.
func Join(dir, name string) string {
	switch {
	case dir == "" || strings.HasPrefix(name, "/"):
		return name
	case strings.HasSuffix(dir, "/"):
		return dir + name
	}
	return dir + "/" + name
}

// Operand returns path in a form that no program takes for an option.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// Expand does for a path on the target what [sdk.Spec.Path] does, for an argument
// that had to be declared as something else.
func Expand(h *sdk.Host, path string) (string, error) {
	if !strings.HasPrefix(path, "~") && !strings.Contains(path, "$") {
		return path, nil
	}
	op := abi.Expand{Text: path}
	err := h.Do(&op)
	return op.Expanded, err
}
