package plan

import (
	"time"

	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// A Review is what a plan shows: plain data, in which secrets are masked. Its names,
// arguments and diffs may hold any text of a playbook's or a target's.
type Review struct {
	ID        string    `json:"id"` // of the plan
	Made      time.Time `json:"made"`
	Playbooks []string  `json:"playbooks"`
	Hosts     []string  `json:"hosts"` // every host that a play was for, sorted
	// Steps are in the order of the playbook. A task that changes nothing and runs no command has none.
	Steps []Step `json:"steps"`
	// Files are those that several steps edit, each with its diff from now to the end.
	Files []File `json:"files,omitzero"`
}

// A Step is one task, or one item of its loop, on all the Hosts where it comes out alike.
type Step struct {
	Play    string `json:"play"`
	Task    string `json:"task"`
	Place   string `json:"place"` // file:line, from the current folder
	Action  string `json:"action"`
	Item    string `json:"item,omitzero"` // its label
	Handler bool   `json:"handler,omitzero"`

	Kind    Kind    `json:"kind"`
	Outlook Outlook `json:"outlook"`
	// Why says in one line what is not known, or for a step that has Failed, what went wrong.
	Why string `json:"why,omitzero"`
	// Args are the task's arguments in one line, if its Changes are not all that it does.
	Args string `json:"args,omitzero"`
	// Changes are all that a Certain step does. In any other they are a forecast.
	Changes []Change `json:"changes,omitzero"`

	Hosts []string `json:"hosts"` // sorted

	standing standing
}

// A Kind says how much a plan knows of a step, and so what applying it may do.
type Kind string

// The kinds of step.
const (
	Certain Kind = "certain"  // it makes its Changes, and may make no other
	WillRun Kind = "will_run" // a command, a Python module or a package manager runs, with these Args
	AtApply Kind = "at_apply" // it depends on something that is known only at apply
	Ran     Kind = "ran"      // it has check_mode: false, so it ran for the plan, and will run again
	Failed  Kind = "failed"   // its host failed here or could not be reached, so the plan cannot be applied
)

// An Outlook says whether a step will count as a change.
type Outlook string

// The outlooks.
const (
	WillChange Outlook = "change"     // as the hosts are now, such as a file to write or a missing package
	MayChange  Outlook = "may_change" // nothing can tell, as for most commands
	NoChange   Outlook = "no_change"  // such as a command with changed_when: false
)

// A Change is one thing that a step does to a host.
type Change struct {
	What What `json:"what"`
	// Path is on the target. For Run, it is the command line.
	Path string `json:"path"`
	// On is the host that is changed, if the task is delegated to another than its own.
	On string `json:"on,omitzero"`
	// Before and After are a mode, an owner or a link's target. For a new path, After
	// has its mode and owner, such as "0644 root:root".
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
	// Diff is the hunks of a unified diff, without the two lines that name the files.
	Diff string `json:"diff,omitzero"`
	// Withheld says why there is no Diff, such as "it holds a secret" or "binary, 4.1 MB".
	Withheld string `json:"withheld,omitzero"`
}

// What is the kind of a Change.
type What = draft.What

// The kinds of change.
const (
	Create = draft.Create
	Edit   = draft.Edit
	Mkdir  = draft.Mkdir
	Remove = draft.Remove
	Link   = draft.Link
	Mode   = draft.Mode
	Owner  = draft.Owner
	Times  = draft.Times
	Run    = draft.Run
)

// A File is the sum of the changes to one file's content, on all the Hosts where that comes out alike.
type File struct {
	Change
	Hosts []string `json:"hosts"`
}
