// Package journal records runs, reads them back, and replays them so that a run
// can be resumed. docs/runs.md describes the format.
//
// To read, call [Folder.Read] or [Folder.List]. To record, call [Folder.Create],
// and run in the world that [Writer.Record] wraps around the real one.
//
// [Folder.Resume] restores no variables. The playbook is run again from its start,
// and that world answers each action and input from the journal if it can, so all
// that follows from them, pending handlers included, is computed as it was.
//
// A journal has a segment for each time that the run was started or resumed.
//
// Only the audit record is written in clear. Every value is sealed, secret or not.
package journal

import (
	"slices"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A Run is what a journal says. If it was resumed, each task has its last outcome.
type Run struct {
	ID string
	Header
	Resumes []Header
	Plays   []*Play
	End     *End // nil if it is running, or was killed
	Running bool
	// Gap says that tasks may have run of which the journal has no trace.
	Gap bool
	// Locked says why only the audit record could be read, and is nil if all could.
	Locked error

	secrets []string // that it met
}

// A Header says who began or resumed a run, and how.
type Header struct {
	Version   int               `json:"version"`
	Key       string            `json:"key,omitempty"` // of the segment's [seal.Box]
	Started   time.Time         `json:"started"`
	User      string            `json:"user"`
	Machine   string            `json:"machine"`
	Boot      string            `json:"boot,omitempty"` // changes when the machine restarts
	Drover    string            `json:"drover"`
	Dir       string            `json:"dir"`
	Command   string            `json:"command"`           // "run" or "adhoc"
	Operands  []string          `json:"operands"`          // playbooks, or a pattern
	Options   []string          `json:"options,omitempty"` // the names of its flags
	Flags     []Flag            `json:"flags,omitempty"`
	Selection *Selection        `json:"selection,omitempty"`
	ExtraVars []string          `json:"extra_vars,omitempty"` // names
	Forks     int               `json:"forks,omitempty"`      // as the setting: 0 if unset
	Plan      string            `json:"plan,omitempty"`       // the ID of the one that the run applies
	Commit    string            `json:"commit,omitempty"`
	Plugins   map[string]string `json:"plugins,omitempty"`   // each module's SHA-256
	Gap       bool              `json:"gap,omitempty"`       // the journal had one when it was resumed
	Converted bool              `json:"converted,omitempty"` // it was written as version 1, and sealed later
}

// A Selection is what chose a run's tasks and hosts, whether or not a flag gave it.
type Selection struct {
	Tags       []string            `json:"tags,omitempty"`
	SkipTags   []string            `json:"skip_tags,omitempty"`
	LimitFiles map[string][]string `json:"limit_files,omitempty"` // the patterns in each, by path
}

// A Flag is one option of the command line.
type Flag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// An End is how a run ended.
type End struct {
	At   time.Time `json:"ended"`
	Exit int       `json:"exit"`
}

// A Play is a play, or one serial batch of it.
type Play struct {
	Number   int // from 1, through all of the run's playbooks
	Batch    int // from 0
	Name     string
	Place    string // "site.yml:3"
	Strategy string
	Hosts    []string
	Start    time.Time
	Tasks    []Task // in the order in which they ended
	// Decisions are its strategy's, in order.
	Decisions []Decision
}

// A Decision is an [event.Decision], and when it was made. Its Text is sealed.
type Decision struct {
	event.Decision
	At time.Time
}

// Account returns what the strategy made of a play's hosts, if the batch is the last of
// that play. It has no Marks otherwise, or if the strategy marked none.
func (r *Run) Account(batch int) event.Account {
	last := r.Plays[batch]
	if r.Locked != nil || batch+1 < len(r.Plays) && r.Plays[batch+1].Number == last.Number {
		return event.Account{}
	}
	var hosts []string
	var decisions []Decision
	for _, play := range r.Plays {
		if play.Number == last.Number {
			hosts, decisions = append(hosts, play.Hosts...), append(decisions, play.Decisions...)
		}
	}
	slices.SortStableFunc(decisions, func(a, b Decision) int { return a.At.Compare(b.At) })
	marks := map[string]string{}
	for _, d := range decisions {
		for _, host := range d.Hosts {
			if d.Kind == event.DecisionMark {
				marks[host] = d.Text
			}
		}
	}
	if len(marks) == 0 {
		return event.Account{}
	}
	return event.AccountOf(last.Strategy, hosts, marks)
}

// A Task is one task's outcome on one host.
type Task struct {
	Step    string // as [event.Task]'s: steps sort in play order
	Name    string
	Action  string
	Place   string
	Handler bool
	Errand  bool // as [event.Task]'s; each of its runs is kept

	Host     string
	Delegate string
	Bridged  bool // ran one of Ansible's modules
	Status   event.Status
	Ignored  bool
	Rescued  bool
	Start    time.Time
	Took     time.Duration

	Output   value.Dict // of a failure
	Diffs    []any      // each a dict, as an action gives it
	Withheld bool       // it read a secret or has no_log, so it stored neither
}
