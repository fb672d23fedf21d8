// Package protocol is what a differential suite and its probe tell each other.
package protocol

import "encoding/json"

// Scripts are the parts of a suite that run on the machine, in bash with -e.
type Scripts struct {
	Functions string            // comes before each of the others
	Setup     string            // runs once
	Reset     string            // runs before each case, to undo what is not in files
	States    map[string]string // one of these runs next, once the files are put back
	Observe   string            // prints what is not in files, after each task
}

// A Look is what one task did.
type Look struct {
	Report   json.RawMessage   // from the playbook
	Files    map[string]string // each path that changed, described
	Observed []string          // the lines that Observe gained and lost
}
