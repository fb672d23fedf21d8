package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A form is the options of one launch, as the user can change them.
type form struct {
	Job    order.Job
	Start  order.Launch // what it shows at first
	Fields []field

	Nonce  string
	Again  string // the ID of the launch that Start is from
	Failed bool
}

func newForm(job order.Job, start order.Launch) *form {
	f := &form{Job: job, Start: start}
	variables := slices.Clone(job.Variables)
	// One that the job no longer has is shown too, so that a relaunch drops nothing unseen.
	for _, name := range slices.Sorted(maps.Keys(start.Vars)) {
		if !slices.ContainsFunc(variables, func(v order.NamedVariable) bool { return v.Name == name }) {
			variables = append(variables, order.NamedVariable{Name: name, Variable: order.Variable{Description: "The job no longer has this variable. Clear it."}})
		}
	}
	for _, v := range variables {
		_, sealed := start.Secrets[v.Name]
		f.Fields = append(f.Fields, newField(v, order.Value(start.Vars[v.Name]), sealed))
	}
	return f
}

// Version tells the job from what it may have become when the form is sent.
func (f *form) Version() string {
	text, _ := json.Marshal(f.Job) // it came as JSON
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Offers reports whether the form has one of [order.Options].
func (f *form) Offers(option string) bool {
	started := map[string]bool{order.Diff: f.Start.Diff, order.Tags: len(f.Start.Tags) > 0, order.SkipTags: len(f.Start.SkipTags) > 0}
	return started[option] || slices.Contains(f.Job.Allow, option)
}

// Mode returns the mode that is chosen at first.
func (f *form) Mode() string { return modeOf(&f.Start) }

func modeOf(l *order.Launch) string {
	switch {
	case l.Plan:
		return "plan"
	case l.Check:
		return "check"
	}
	return "run"
}

// read returns the launch that a filled form asks for. The client checks it against the job.
func (f *form) read(sent url.Values) (l client.Draft, err error) {
	if sent.Get("version") != f.Version() {
		return l, problem.New("the job %s has changed since this form was made", f.Job.Name).Fix("reload the page")
	}
	mode := sent.Get("mode")
	if !slices.Contains([]string{"run", "check", "plan"}, mode) {
		return l, problem.New("the form does not say whether to run, check or plan").Fix("choose one")
	}
	l.Launch = f.Start
	l.Check, l.Plan, l.Diff = mode == "check", mode == "plan", sent.Has("diff")
	l.Limit, l.Tags, l.SkipTags = strings.TrimSpace(sent.Get("limit")), commaList(sent.Get("tags")), commaList(sent.Get("skip_tags"))
	l.Slices = 0
	if text := strings.TrimSpace(sent.Get("slices")); text != "" {
		if l.Slices, err = strconv.Atoi(text); err != nil || l.Slices < 1 {
			return l, problem.New("a launch cannot have %.20q slices", text).Fix("ask for 1 to %d", order.MaxSlices)
		}
	}
	l.Vars = map[string]json.RawMessage{}
	for _, field := range f.Fields {
		value, err := field.read(sent["var."+field.Name])
		if err != nil {
			return l, err
		}
		if value != nil {
			l.Vars[field.Name] = json.RawMessage(value)
		}
		if value != nil && field.Secret {
			l.Private = append(l.Private, field.Name)
		}
	}
	return l, nil
}

// commaList keeps an empty item for the client to refuse, since with no tag every task would run.
func commaList(text string) (items []string) {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
