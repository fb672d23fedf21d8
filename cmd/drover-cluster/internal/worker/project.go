package worker

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/checkout"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/runtime"
)

// A stage is a copy of a job's project, and how to run a process in it.
type stage struct {
	revision string
	process  child.Process
	request  child.Request
}

func (s *stage) remove() { _ = os.RemoveAll(s.process.Dir) } // the worker's folder goes in the end anyway

// stage copies the pinned revision, or for "" the current one. Its errors are masked.
func (w *worker) stage(ctx context.Context, a *warrant, pinned string) (*stage, error) {
	kit, err := a.file.Kit(a.job)
	if err != nil {
		return nil, err
	}
	in, err := a.file.Inputs(w.cluster.Cluster, a.Key, a.asked)
	if err != nil {
		return nil, err
	}
	maps.Copy(kit.Vars, in.Secrets)
	kit.Secrets = slices.AppendSeq(kit.Secrets, maps.Values(in.Secrets))
	// A project may read its environment, so that must not hold the way into Temporal.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TEMPORAL_") })
	env = append(env, kit.Env...)
	// The copy goes when its process has ended, so no journal could resume the run.
	r := runtime.Request{Limit: a.asked.Limit, Vars: in.Vars, Transient: true, NoJournal: true, Settings: map[string][]string{}}
	for name, v := range kit.Settings {
		r.Settings[name] = []string{v}
	}
	if sources := a.file.Inventories[a.job.Inventory].Sources; len(sources) > 0 {
		r.Settings["inventory"] = sources
	}
	if a.asked.Diff {
		r.Settings[order.Diff] = []string{"true"}
	}
	for name, tags := range map[string][]string{order.Tags: a.asked.Tags, order.SkipTags: a.asked.SkipTags} {
		if len(tags) > 0 { // what the job skips stays skipped
			r.Settings[name] = append(r.Settings[name], tags...)
		}
	}
	r.Settings["show_secrets"] = []string{"false"} // whatever the project says

	var project checkout.Project = checkout.Folder(a.job.Folder)
	if a.job.Git != "" {
		project = checkout.Git{URL: a.job.Git, Ref: a.job.Ref, Key: kit.GitKey, User: kit.GitUser, Password: kit.GitPassword, Env: env, Mirrors: w.mirrors}
	}
	s := &stage{process: child.Process{Env: env}, request: child.Request{Request: r, Secrets: kit.Vars, Mask: kit.Secrets, Label: a.record.ID}}
	if s.process.Dir, err = os.MkdirTemp(w.dir, "project-"); err != nil {
		return nil, err
	}
	if s.revision, err = project.Copy(ctx, s.process.Dir, pinned); err != nil {
		s.remove()
		return nil, errors.New(s.request.Mask.Text(err.Error()))
	}
	return s, nil
}
