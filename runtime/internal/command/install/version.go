package install

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang/library/version"
)

// A span is a range of versions, such as ">=1.2,!=1.4.0,<2": all its bounds hold.
type span []bound

type bound struct {
	allows  [3]bool // a version that is below, equal to and above
	version string
}

var exactly = [3]bool{false, true, false}

// operators have the longer spellings first.
var operators = []struct {
	spelling string
	allows   [3]bool
}{
	{">=", [3]bool{false, true, true}}, {"<=", [3]bool{true, true, false}}, {"!=", [3]bool{true, false, true}}, {"==", exactly},
	{">", [3]bool{false, false, true}}, {"<", [3]bool{true, false, false}}, {"=", exactly}, {"", exactly},
}

func parseRange(text string) (s span, err error) {
	for part := range strings.SplitSeq(text, ",") {
		for _, op := range operators {
			v, ok := strings.CutPrefix(strings.TrimSpace(part), op.spelling)
			if v = strings.TrimSpace(v); !ok {
				continue
			}
			if semver.IsValid(semantic(v)) {
				s = append(s, bound{op.allows, v})
			} else if v != "*" && v+op.spelling != "" {
				return nil, problem.New("%q is not a range of versions", text).Fix(`write one version, or bounds such as ">=1.2.0,<2.0.0"`)
			}
			break
		}
	}
	return s, nil
}

// isRange tells a role's range from the name of one of its versions or branches.
func isRange(text string) bool { return text == "" || strings.ContainsAny(text[:1], "<>=!*") }

func semantic(v string) string { return "v" + strings.TrimPrefix(v, "v") }

// compareVersions also orders those of roles, which are any tags.
func compareVersions(a, b string) int {
	if a, b = semantic(a), semantic(b); semver.IsValid(a) && semver.IsValid(b) {
		return semver.Compare(a, b)
	}
	if order, err := version.Loose(a, b); err == nil {
		return order
	}
	return strings.Compare(a, b)
}

func (s span) allows(v string) bool {
	return !slices.ContainsFunc(s, func(b bound) bool { return !b.allows[compareVersions(v, b.version)+1] })
}

// only returns the one version that s names, if it does.
func (s span) only() (string, bool) {
	i := slices.IndexFunc(s, func(b bound) bool { return b.allows == exactly })
	if i < 0 {
		return "", false
	}
	return s[i].version, true
}

// pick returns the versions in s, the newest first. A pre-release must be asked for by name.
func (s span) pick(versions []string) []string {
	_, named := s.only()
	picked := slices.DeleteFunc(slices.Clone(versions), func(v string) bool {
		return !s.allows(v) || !named && semver.Prerelease(semantic(v)) != ""
	})
	slices.SortFunc(picked, func(a, b string) int { return compareVersions(b, a) })
	return picked
}
