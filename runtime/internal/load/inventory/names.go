package inventory

import (
	"fmt"
	"strings"
	"sync"
	"unicode"
)

// groupNamer returns the function that gives a group its name, and warns of each once.
func groupNamer(o Options) func(written string) string {
	var warned sync.Map
	return func(written string) string {
		name, outcome := written, "but not replaced"
		valid := validName(written)
		if o.RenameGroups {
			name, outcome = valid, "and automatically replaced"
		}
		if valid == written || !o.WarnOfGroups {
			return name
		}
		if _, again := warned.LoadOrStore(written, nil); !again {
			o.Warn(fmt.Sprintf("Invalid characters were found in group names %s: %q", outcome, written))
		}
		return name
	}
}

// validName puts _ for a leading digit, and for all but letters and digits.
func validName(name string) string {
	var b strings.Builder
	for i, r := range name {
		if !unicode.IsLetter(r) && (i == 0 || !unicode.IsNumber(r)) {
			r = '_'
		}
		b.WriteRune(r)
	}
	return b.String()
}
