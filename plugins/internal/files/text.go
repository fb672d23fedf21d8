package files

import (
	"strings"

	"github.com/drover-run/drover/sdk"
)

// PlainNewlines turns every line end into \n, as reading a text file in Python does.
func PlainNewlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// GlobPattern returns the Python pattern for the texts that a shell pattern
// matches whole. Its * and ? match a slash too.
func GlobPattern(glob string) string {
	var out strings.Builder
	out.WriteString(`(?s)\A`)
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '*':
			out.WriteString(".*")
		case c == '?':
			out.WriteString(".")
		case c == '[' && classLength(glob[i:]) > 0:
			n := classLength(glob[i:])
			members, negated := strings.CutPrefix(glob[i+1:i+n-1], "!")
			out.WriteByte('[')
			if negated {
				out.WriteByte('^')
			}
			out.WriteString(strings.NewReplacer(`\`, `\\`, "^", `\^`, "[", `\[`, "]", `\]`).Replace(members) + "]")
			i += n - 1
		case strings.IndexByte(`\.+^$|(){}[]`, c) >= 0:
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteByte(c)
		}
	}
	return out.String() + `\Z`
}

// classLength measures the [...] that glob starts with, or is 0 if it is not closed.
func classLength(glob string) int {
	first := min(len(glob), 2) // a ] in the first place is a member
	if strings.HasPrefix(glob, "[!") {
		first = min(len(glob), 3)
	}
	if i := strings.IndexByte(glob[first:], ']'); i >= 0 {
		return first + i + 1
	}
	return 0
}

// Str writes a value of a playbook as text: a scalar as Python does, and a list or
// mapping as JSON.
func Str(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case string:
		return v
	case bool:
		if v {
			return "True"
		}
		return "False"
	}
	text, _ := sdk.FormatJSON(v) // every value that the host sends has a JSON form
	return text
}
