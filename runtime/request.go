package runtime

import (
	"encoding/json"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/runtime/internal/run/slice"
)

// A Request says what to run. It is plain data, so it can be stored or sent as JSON.
// Secrets, and all that is live, belong to the [Caller]. A field that has no comment
// is the flag of that name of "drover run".
type Request struct {
	// Version is that of this format, which is 1. So is 0.
	Version int `json:"version,omitzero"`

	Playbooks []string `json:"playbooks,omitzero"` // TOML or YAML files, run in order
	AdHoc     *AdHoc   `json:"adhoc,omitzero"`     // one action, in place of playbooks

	// Settings beat the environment and the files, as flags do. Each goes by its name in
	// drover.toml, such as "inventory", "forks" or "tags". Only a list has several values.
	Settings map[string][]string `json:"settings,omitzero"`
	// AsAnsible chooses the defaults that drover has under one of Ansible's names.
	AsAnsible bool `json:"as_ansible,omitzero"`

	// ExtraVars are as -e takes them, so they may name files and hold templates.
	ExtraVars []string `json:"extra_vars,omitzero"`
	// Vars beat ExtraVars, and are only data: no text in them is ever evaluated.
	Vars map[string]json.RawMessage `json:"vars,omitzero"`

	Limit       string   `json:"limit,omitzero"`
	Check       bool     `json:"check,omitzero"`
	StartAtTask string   `json:"start_at_task,omitzero"`
	Step        bool     `json:"step,omitzero"`
	Stream      bool     `json:"stream,omitzero"`
	FlushCache  bool     `json:"flush_cache,omitzero"`
	Plugins     []string `json:"plugins,omitzero"`
	Slice       string   `json:"slice,omitzero"`
	SliceAnyway bool     `json:"slice_anyway,omitzero"`
	Approve     []string `json:"approve,omitzero"`
	// RerunUnknown lets [Project.Resume] go on although a task's outcome is unknown.
	RerunUnknown bool `json:"rerun_unknown,omitzero"`
	// IgnoreCommands leaves out of the exit code of [Project.Plan] all that only may change a host.
	IgnoreCommands bool `json:"ignore_commands,omitzero"`
	// Again lets [Project.Apply] run a plan that has been applied before.
	Again bool `json:"again,omitzero"`

	// Hosts, if not nil, are the only ones of the inventory to run on, such as some that
	// [Project.Hosts] gave earlier. With Slice, they are that slice. It is an error if one
	// is not in the inventory, within Limit.
	Hosts []string `json:"hosts,omitzero"`
	// MaxForks, if not 0, lowers the forks of a run that would have more.
	MaxForks int `json:"max_forks,omitzero"`
	// Transient says that later runs will not see the files that this one writes, as in
	// a copy of the project. The password lookup then makes no new password, except in
	// a folder of the setting shared_dirs that is outside the current folder.
	Transient bool `json:"transient,omitzero"`
	// NoJournal keeps none, whatever the files and the environment say.
	NoJournal bool `json:"no_journal,omitzero"`

	Command Command `json:"command,omitzero"`
}

// An AdHoc is a run of the action that the settings module_name and module_args give.
type AdHoc struct {
	Pattern    string `json:"pattern,omitzero"`    // of hosts
	Background int    `json:"background,omitzero"` // seconds that it may take as an async job
}

// A Command is what the drover command has the journal keep of its command line, so that
// a resumed run is shown as the first was. Other programs leave it empty.
type Command struct {
	// Flags are the names of those that were typed, in order. When a run is resumed,
	// these count as given even if their values are empty or false.
	Flags []string `json:"flags,omitzero"`

	Output  string `json:"output,omitzero"`
	JUnit   string `json:"junit,omitzero"`
	Profile bool   `json:"profile,omitzero"`
	OneLine bool   `json:"one_line,omitzero"`
	Tree    string `json:"tree,omitzero"`
}

// Validate refuses a request that contradicts itself, or that only a later release can read.
// [Open] calls it too.
func (r *Request) Validate() error {
	switch {
	case r.Version > 1:
		return problem.New("the request has version %d, and this drover reads version 1", r.Version).Fix("upgrade drover")
	case r.AdHoc != nil && len(r.Playbooks) > 0:
		return problem.New("the request has both playbooks and an ad hoc action").Fix("make a request of each")
	}
	_, err := r.slice()
	return err
}

func (r *Request) slice() (part slice.Slice, err error) {
	if part.Hosts = r.Hosts; r.Slice != "" {
		err = part.Set(r.Slice)
	}
	return part, err
}

// data returns Vars as playbook values.
func (r *Request) data() (data Dict, _ error) {
	for name, text := range r.Vars {
		v, err := pyjson.Decode(text)
		if err != nil {
			return data, problem.New("the variable %s is not JSON", name).Fix("give what json.Marshal writes")
		}
		data = data.Set(name, v)
	}
	return data, nil
}
