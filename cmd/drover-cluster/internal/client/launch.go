package client

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// Jobs asks a worker what the caller may launch.
func (c *Client) Jobs(ctx context.Context) (catalog order.Catalog, err error) {
	err = c.ask(ctx, order.Ask{Jobs: true}, &catalog)
	return catalog, err
}

// A Draft is a launch, and what its caller can add to it.
type Draft struct {
	order.Launch
	// Public says that the history may show all of Vars, so that they can be queued while no worker answers.
	Public bool
	// Private names variables that must be secret ones. Those that Vars lacks are asked for.
	Private []string
	// Ask, if set, gets the value of a secret variable that is missing.
	Ask func(order.NamedVariable) (string, error)
}

// glance is how long a launch that could go unchecked waits for its check.
const glance = 3 * time.Second

// Submit checks a launch, moves its secret variables from Vars to Secrets, and hands it to the workers.
// A value that was typed as text may be given as a JSON string, whatever its variable's type.
//
// Only a worker knows which variables are secret. If none answers, a launch without variables is queued
// unchecked, and any other gives [ErrNoWorker]. The error may also be a [Refusal].
func (c *Client) Submit(ctx context.Context, d Draft) (launch.Run, error) {
	if err := d.Validate(); err != nil {
		return launch.Run{}, err
	}
	l, err := c.prepare(ctx, d)
	if err != nil {
		return launch.Run{}, err
	}
	signed, err := c.sign(order.Order{Launch: &l})
	if err != nil {
		return launch.Run{}, err
	}
	return c.Cluster.Start(ctx, signed)
}

// prepare returns the launch to sign. Where no secret is at stake it leaves the matter of permission
// to the workers, so that the history shows who was refused.
func (c *Client) prepare(ctx context.Context, d Draft) (order.Launch, error) {
	safe := len(d.Private) == 0 && (d.Public || len(d.Vars) == 0)
	asking := ctx
	if safe && d.Ask == nil {
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(ctx, glance)
		defer cancel()
	}
	catalog, err := c.Jobs(asking)
	job := catalog.Job(d.Job)
	switch {
	case ctx.Err() != nil:
		return d.Launch, ctx.Err()
	case job == nil && safe:
		return d.Launch, nil
	case err != nil:
		return d.Launch, err
	case job == nil:
		return d.Launch, Refusal(NoSuchJob(catalog, d.Job).Error())
	}
	barred := d.Changes() && !job.MayRun
	if barred {
		d.Ask = nil
	}
	l, err := c.complete(d, job, catalog.WorkersKey)
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return l, err
	case barred:
		err = order.OnlyChecks(catalog.User, d.Job)
	}
	return l, Refusal(err.Error())
}

// NoSuchJob is the error for a name that a catalog lacks.
func NoSuchJob(catalog order.Catalog, name string) error {
	var names []string
	for _, job := range catalog.Jobs {
		names = append(names, job.Name)
	}
	return problem.New("there is no job %.80q, or %s has no role for it", name, catalog.User).Fix("%s may check or run %q", catalog.User, names)
}

// complete seals a draft's secrets, and gives the other variables their types and defaults.
func (c *Client) complete(d Draft, job *order.Job, workersKey string) (l order.Launch, err error) {
	l = d.Launch
	l.Vars, l.Secrets = maps.Clone(d.Vars), map[string][]byte{}
	wanted := map[string]bool{}
	for _, name := range d.Private {
		if v, err := job.Variable(name); err != nil {
			return l, err
		} else if !v.Secret {
			return l, v.NotSecret()
		}
		wanted[name] = true
	}
	for name, sealed := range d.Secrets {
		if d.Vars[name] == nil && !wanted[name] {
			l.Secrets[name] = sealed
		}
	}
	// Nobody should type a secret only to hear of another mistake, so the check comes first, with the secrets empty.
	var unsealed []order.NamedVariable
	for _, v := range job.Variables {
		if v.Secret && (d.Vars[v.Name] != nil || wanted[v.Name] || l.Secrets[v.Name] != nil || v.Required && d.Ask != nil) {
			if unsealed = append(unsealed, v); l.Secrets[v.Name] == nil {
				l.Secrets[v.Name] = []byte{}
			}
			delete(l.Vars, v.Name)
		}
	}
	if l.Vars, err = job.Check(&l); err != nil {
		return l, err
	}
	for _, v := range unsealed {
		seal := order.Seal{Cluster: c.Cluster.Cluster, Job: job.Name, Variable: v.Name, Signer: ssh.FingerprintSHA256(c.Signer.PublicKey()), WorkersKey: workersKey}
		if seal.Fits(l.Secrets[v.Name]) {
			continue
		}
		secret, err := d.secret(v, seal)
		if err != nil {
			return l, err
		}
		if l.Secrets[v.Name], err = seal.Close(secret); err != nil {
			return l, err
		}
	}
	return l, nil
}

// secret returns the value of a secret variable, from Vars or else from the caller.
func (d Draft) secret(v order.NamedVariable, seal order.Seal) (order.Value, error) {
	switch given := d.Vars[v.Name]; {
	case given != nil:
		return v.Parse(order.Value(given))
	case d.Ask == nil:
		return nil, seal.Misfit()
	}
	text, err := d.Ask(v)
	if err != nil {
		return nil, err
	}
	return v.Parse(order.Text(text))
}

// Again returns the options of an earlier launch, for [Client.Submit]. With failed, they are for the hosts
// that did not succeed. Its Secrets serve only the key that signed it; a value in Vars replaces one.
func Again(r *launch.Record, failed bool) (order.Launch, error) {
	// The caller is about to sign these options, so they must be a user's.
	o, _, err := r.Signed.Verify()
	if err != nil || o.Launch == nil || r.Signed.ID() != r.ID || r.Admission == nil || r.Admission.Refusal != "" {
		return order.Launch{}, problem.New("%s was never admitted", r.ID).Fix("launch the job instead")
	}
	l := *o.Launch
	l.Schedule = "" // the caller launches in their own name
	if failed {
		l.FailedIn = r.ID
	}
	if l.Vars == nil {
		l.Vars = map[string]json.RawMessage{}
	}
	return l, nil
}
