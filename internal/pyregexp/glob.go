package pyregexp

import (
	"slices"
	"strings"
)

// FromGlob returns a pattern for the whole texts that Python's fnmatch matches
// with glob: * and ? match any characters, and [!...] is a negated set.
func FromGlob(glob string) string {
	var b strings.Builder
	for rest := []rune(glob); len(rest) > 0; rest = rest[1:] {
		switch end := setEnd(rest); {
		case rest[0] == '*':
			if len(rest) == 1 || rest[1] != '*' {
				b.WriteString(".*")
			}
		case rest[0] == '?':
			b.WriteString(".")
		case end > 0:
			set, negated := strings.CutPrefix(string(rest[1:end]), "!")
			if b.WriteString("["); negated {
				b.WriteString("^")
			}
			b.WriteString(strings.NewReplacer(`\`, `\\`, "^", `\^`, "[", `\[`, "]", `\]`).Replace(set) + "]")
			rest = rest[end:]
		default:
			b.WriteString(Escape(string(rest[0])))
		}
	}
	return `(?s)\A` + b.String() + `\Z`
}

// setEnd returns the index of the bracket that closes the set at the start of
// glob, or 0. A set's first member may be ] itself.
func setEnd(glob []rune) int {
	first := 1
	if len(glob) > 1 && glob[1] == '!' {
		first++
	}
	if glob[0] != '[' || first >= len(glob) {
		return 0
	}
	if n := slices.Index(glob[first+1:], ']'); n >= 0 {
		return first + 1 + n
	}
	return 0
}
