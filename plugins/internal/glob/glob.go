// Package glob matches names against shell patterns, as Python's fnmatch does.
package glob

import (
	"path"
	"strings"
)

// Is reports whether text holds a wildcard.
func Is(text string) bool { return strings.ContainsAny(text, "*?[") }

// Match reports whether name fits pattern. No character of name is special, and
// a malformed pattern matches only itself.
func Match(pattern, name string) bool {
	if !Is(pattern) {
		return pattern == name
	}
	// Package path stops a wildcard at a slash, so both sides get another character.
	translated := strings.ReplaceAll(pattern, "/", "\x00")
	for _, pair := range [][2]string{{`\`, `\\`}, {"[^", `[\^`}, {"[!", "[^"}} {
		translated = strings.ReplaceAll(translated, pair[0], pair[1])
	}
	ok, err := path.Match(translated, strings.ReplaceAll(name, "/", "\x00"))
	return ok || err != nil && pattern == name
}
