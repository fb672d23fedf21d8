package bridge

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

var importStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[;:])\s*(?:from\s+([\w.]+)\s+)?import\b([^;]+)`)
})

// imports returns every name that the source of the Python module called self
// may import, in full. "from a import b" gives both a and a.b, since only the
// files can tell whether b is a module.
func imports(text []byte, self string) []string {
	var names []string
	for line := range bytes.Lines(statements(text)) {
		if !bytes.Contains(line, []byte("import")) {
			continue
		}
		for _, match := range importStatement().FindAllStringSubmatch(string(line), -1) {
			from := absolute(match[1], self)
			if from != "" {
				names, from = append(names, from), from+"."
			}
			for item := range strings.SplitSeq(strings.Trim(match[2], " \t\r\n()"), ",") {
				if words := strings.Fields(item); len(words) > 0 && words[0] != "*" {
					names = append(names, from+words[0])
				}
			}
		}
	}
	return names
}

// absolute resolves the leading dots of a relative import.
func absolute(name, self string) string {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return name
	}
	for range len(name) - len(rest) {
		self = parent(self)
	}
	return strings.TrimSuffix(self+"."+rest, ".")
}

func parent(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

// statements returns Python source with one logical line to a line, and without
// its comments and strings.
func statements(text []byte) []byte {
	out, depth := make([]byte, 0, len(text)), 0
	for i := 0; i < len(text); i++ {
		switch ch := text[i]; {
		case ch == '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		case ch == '"' || ch == '\'':
			i += stringLength(text[i:]) - 1
		case ch == '\\':
			for i++; i < len(text) && text[i] == '\r'; {
				i++
			}
			out = append(out, ' ')
		case ch == '\n' && depth > 0:
			out = append(out, ' ')
		case ch == '(' || ch == '[' || ch == '{':
			out, depth = append(out, ch), depth+1
		case ch == ')' || ch == ']' || ch == '}':
			out, depth = append(out, ch), max(depth-1, 0)
		default:
			out = append(out, ch)
		}
	}
	return out
}

// stringLength measures the string that text begins with.
func stringLength(text []byte) int {
	quote := text[:1]
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case bytes.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(text)
}
