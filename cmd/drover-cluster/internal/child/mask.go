package child

import (
	"strings"

	"github.com/drover-run/drover/runtime"
)

// A Mask is the secrets of a job's credentials. The runtime hides those that it
// knows for secrets, but not keys, nor what is in the environment.
type Mask []string

const maxText = 2000

// Text returns text as a history or a log may hold it: short, and without any line
// of a secret.
func (m Mask) Text(text string) string {
	if text = runtime.NewMask(m...).Text(text); len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "..."
	}
	return text
}
