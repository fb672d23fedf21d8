package child

import (
	"slices"
	"strings"
)

// A Mask is the secrets of a job's credentials. The runtime hides those that it
// knows for secrets, but not keys, nor what is in the environment.
type Mask []string

const maxText = 2000

// Text returns text as a history or a log may hold it: short, and without any line
// of a secret.
func (m Mask) Text(text string) string {
	var lines []string
	for _, secret := range m {
		for line := range strings.Lines(secret) {
			// A line such as "}" says nothing, and is everywhere.
			if line = strings.TrimSpace(line); len(line) > 3 || line == secret {
				lines = append(lines, line)
			}
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, line := range lines {
		text = strings.ReplaceAll(text, line, "********")
	}
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "..."
	}
	return text
}
