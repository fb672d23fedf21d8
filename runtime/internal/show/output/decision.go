package output

import (
	"fmt"
	"math"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// decision reports whether it has printed e.
func (f format) decision(e event.Decision) bool {
	shown := e.Notable() || f.settings.Verbosity > 0
	if shown {
		f.screen.line(span{magenta, oneLine.Replace(e.String())})
	}
	return shown
}

// account names every host, since the operator may have to see to each.
func (f format) account(e event.Account) {
	for _, marked := range e.Marks {
		f.screen.Println(fmt.Sprintf("%s (%d): %s", oneLine.Replace(marked.As), len(marked.Hosts), HostList(marked.Hosts, math.MaxInt)))
	}
}
