package packages

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
)

func isLocation(spec string) bool { return strings.Contains(spec, "/") }

// isCheckout reports whether spec is the address of a repository, such as git+https://example.org/app.
func isCheckout(spec string) bool {
	system, _, found := strings.Cut(spec, "+")
	return found && slices.Contains([]string{"git", "hg", "svn", "bzr"}, system)
}

// tidy writes a name with constraints in its usual form: without spaces, and in order.
func tidy(spec string) string {
	i := strings.IndexAny(spec, "<>=!~")
	if i <= 0 || strings.ContainsAny(spec, "/;@(") {
		return spec
	}
	constraints := strings.Split(strings.ReplaceAll(spec[i:], " ", ""), ",")
	slices.Sort(constraints)
	return strings.TrimSpace(spec[:i]) + strings.Join(constraints, ",")
}

// wouldChange predicts pip from its list of "name==version". Whatever only pip
// could tell counts as a change.
func wouldChange(state string, specs []string, frozen string) bool {
	installed := map[string]string{}
	for _, line := range tool.Lines(frozen) {
		name, version, _ := strings.Cut(line, "==")
		installed[canonical(name)] = version
	}
	return state == "latest" || state == "forcereinstall" || slices.ContainsFunc(specs, func(spec string) bool {
		spec = strings.ReplaceAll(spec, " ", "")
		version, present := installed[canonical(spec[:strings.IndexAny(spec+"=", "[<>=!~;@")])]
		if state == "absent" || isLocation(spec) {
			return present || isLocation(spec)
		}
		constraints := spec[strings.IndexAny(spec+"=", "<>=!~"):]
		return !present || constraints != "" && slices.ContainsFunc(strings.Split(constraints, ","), func(c string) bool { return !meets(version, c) })
	})
}

func canonical(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

// meets reports whether a version surely meets a constraint such as ">=1.2".
func meets(version, constraint string) bool {
	bound := strings.TrimLeft(constraint, "<>=!~")
	relation := constraint[:len(constraint)-len(bound)]
	if bound == version {
		return relation != "!=" && strings.Contains(relation, "=")
	}
	bound, wild := strings.CutSuffix(bound, ".*")
	have, want := release(version), release(bound)
	if have == nil || want == nil {
		return false
	}
	written := len(want)
	have, want = append(have, make([]int, max(0, len(want)-len(have)))...), append(want, make([]int, max(0, len(have)-len(want)))...)
	order := slices.Compare(have, want)
	equal := order == 0 || wild && slices.Equal(have[:written], want[:written])
	return map[string]bool{
		"==": equal, "!=": !equal, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
		"~=": order >= 0 && slices.Equal(have[:written-1], want[:written-1]),
	}[relation]
}

// release returns the numbers of a version that has nothing else, or nil.
func release(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}
