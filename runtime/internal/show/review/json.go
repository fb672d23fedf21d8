package review

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/drover-run/drover/runtime/internal/record/plan"
)

// jsonVersion changes when a field is removed or changes its meaning.
const jsonVersion = 1

func writeJSON(w io.Writer, r *plan.Review) error {
	document := struct {
		Version int      `json:"version"`
		Summary string   `json:"summary"`
		Totals  tally    `json:"totals"`
		Drifted []string `json:"drifted"`
		plan.Review
	}{Version: jsonVersion, Totals: newTally(r), Drifted: notNil(r.Drifted(false)), Review: *r}
	document.Summary, _ = summary(r)
	document.Playbooks, document.Hosts, document.Steps = notNil(r.Playbooks), notNil(r.Hosts), notNil(r.Steps)
	encoded, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, strings.Join(visibleLines(string(encoded)), "\n")+"\n")
	return err
}

// notNil keeps an empty list from becoming null.
func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
