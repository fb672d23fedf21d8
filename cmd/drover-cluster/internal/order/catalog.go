package order

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// A Catalog is a worker's reply to an Ask for jobs.
type Catalog struct {
	User string `json:"user"`
	Jobs []Job  `json:"jobs"` // those that the user may at least check, by name
	// WorkersKey is the public key to seal secret variables to, as a line of a .pub file.
	WorkersKey string `json:"workers_key,omitempty"`
}

// Job returns the job of a name, or nil.
func (c *Catalog) Job(name string) *Job {
	if i := slices.IndexFunc(c.Jobs, func(j Job) bool { return j.Name == name }); i >= 0 {
		return &c.Jobs[i]
	}
	return nil
}

// A Job is what a caller may know of one.
type Job struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Playbook    string          `json:"playbook"`
	Inventory   string          `json:"inventory"`
	Slices      int             `json:"slices"`
	MayRun      bool            `json:"may_run"`              // or else only check and plan
	MayAnswer   bool            `json:"may_answer,omitempty"` // its questions
	Allow       []string        `json:"allow,omitempty"`
	Approval    string          `json:"approval,omitempty"`  // "launch" or "plan", if it needs one
	Variables   []NamedVariable `json:"variables,omitempty"` // in the order of the workers' file
}

// OnlyChecks is the refusal of a launch that would change hosts, by a user who may not.
func OnlyChecks(user, job string) error {
	return problem.New("%s may only check the job %s", user, job).Fix("launch it with --check or --plan")
}

// The options that a launch may have only if its job allows them. Each is the name of drover's setting too.
const (
	Diff     = "diff"
	Tags     = "tags"
	SkipTags = "skip_tags"
)

// Options lists them.
var Options = []string{Diff, Tags, SkipTags}

// Flag returns the flag of an option.
func Flag(option string) string { return "--" + strings.ReplaceAll(option, "_", "-") }

// Variable returns the variable of a name, or says that a caller may not set it.
func (j *Job) Variable(name string) (NamedVariable, error) {
	var names []string
	for _, v := range j.Variables {
		if v.Name == name {
			return v, nil
		}
		names = append(names, v.Name)
	}
	return NamedVariable{}, problem.New("the job %s does not let a caller set %.80q", j.Name, name).Fix("set only %q", names).Suggest(name, slices.Values(names))
}

// Check holds a launch's options and variables against the job's rules, for callers and workers alike.
// It returns the variables that are not secret, each of its type, and with the defaults of those left out.
func (j *Job) Check(l *Launch) (map[string]json.RawMessage, error) {
	if err := j.checkOptions(l); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(l.Vars)), slices.Sorted(maps.Keys(l.Secrets))) {
		if _, err := j.Variable(name); err != nil {
			return nil, err
		}
	}
	vars := map[string]json.RawMessage{}
	for _, v := range j.Variables {
		given, plain := l.Vars[v.Name]
		_, sealed := l.Secrets[v.Name]
		switch {
		case v.Secret && plain:
			return nil, problem.New("the secret variable %s was sent in clear, so whoever reads the history has it", v.Name).
				Fix("replace that secret, and give the new one with --secret %s", v.Name)
		case !v.Secret && sealed:
			return nil, v.NotSecret()
		case plain:
			typed, err := v.Parse(Value(given))
			if err != nil {
				return nil, err
			}
			vars[v.Name] = json.RawMessage(typed)
		case v.Default != nil:
			vars[v.Name] = json.RawMessage(v.Default)
		case v.Required && !sealed:
			return nil, problem.New("the job %s requires the variable %s", j.Name, v.Name).Fix("give it with %s", v.Usage())
		}
	}
	return vars, nil
}

func (j *Job) checkOptions(l *Launch) error {
	used := map[string]bool{Diff: l.Diff, Tags: len(l.Tags) > 0, SkipTags: len(l.SkipTags) > 0}
	for _, option := range Options {
		if used[option] && !slices.Contains(j.Allow, option) {
			return problem.New("the job %s does not allow %s", j.Name, Flag(option)).Fix("leave it out, or have %q added to the job's allow", option)
		}
	}
	for _, tag := range slices.Concat(l.Tags, l.SkipTags) {
		if strings.TrimSpace(tag) == "" || strings.Contains(tag, ",") { // with no tag left, every task would run
			return problem.New("%.80q cannot be a tag", tag).Fix("name each tag, or leave the option out")
		}
	}
	return nil
}
