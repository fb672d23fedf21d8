package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

func (s *site) jobs(r *http.Request) (reply, error) {
	catalog, err := s.client.Jobs(r.Context())
	return page{Template: "jobs", Title: "Jobs", Section: "jobs", Data: catalog}, err
}

func (s *site) jobForm(r *http.Request) (reply, error) {
	f, err := s.formFor(r.Context(), r.PathValue("job"), r.Form.Get("again"), r.Form.Has("failed"))
	if err != nil {
		return nil, err
	}
	f.Nonce = rand.Text()
	return page{Template: "job", Title: f.Job.Name, Section: "jobs", Data: f}, nil
}

// An outcome is what a form has led to, after which it leads to nothing more.
type outcome struct {
	id    string
	doubt error
}

// launch starts one launch for a form, however often that is sent.
func (s *site) launch(r *http.Request) (reply, error) {
	job, sent := r.PathValue("job"), r.PostForm
	if sent.Get("nonce") == "" {
		return nil, errBadForm
	}
	started, err := s.launched.get(r.Context(), sent.Get("nonce"), func(ctx context.Context) (outcome, error) {
		f, err := s.formFor(ctx, job, sent.Get("again"), sent.Has("failed"))
		if err != nil {
			return outcome{}, err
		}
		draft, err := f.read(sent)
		if err != nil {
			return outcome{}, err
		}
		run, err := s.client.Submit(ctx, draft)
		if explain(err).passing() && !errors.Is(err, client.ErrNoWorker) { // so Temporal may have the order
			return outcome{doubt: problem.New("the job may have been launched: %s", explain(err).Cause).
				Fix("look at the history, and if it was not, reload this page")}, nil
		}
		return outcome{id: run.ID}, err
	})
	return redirect("/launches/" + started.id), cmp.Or(err, started.doubt)
}

// formFor returns a job's form. If again names a launch, it starts from the options of that.
func (s *site) formFor(ctx context.Context, name, again string, failed bool) (*form, error) {
	catalog, err := s.client.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	job := catalog.Job(name)
	if job == nil {
		return nil, client.Refusal(client.NoSuchJob(catalog, name).Error())
	}
	start := order.Launch{Job: name, Check: !job.MayRun}
	if again != "" {
		record, err := s.read(ctx, again)
		if err != nil {
			return nil, err
		}
		if start, err = client.Again(record, failed); err != nil {
			return nil, err
		}
		if start.Job != name {
			return nil, problem.New("%s is no launch of the job %s", again, name).Fix("relaunch it from its own page")
		}
	}
	f := newForm(*job, start)
	f.Again, f.Failed = again, failed
	return f, nil
}
