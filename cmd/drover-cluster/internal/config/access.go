package config

import (
	"bytes"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A User is whoever signs with one of some public keys.
type User struct {
	Keys     []string
	KeyFiles []string `toml:"key_files"`
	Roles    []string

	public []ssh.PublicKey
}

// A Role May check, or also run, those of its Jobs that are on one of its Inventories.
type Role struct {
	May         string
	Jobs        []string
	Inventories []string
}

const (
	mayCheck = "check"
	mayRun   = "run"
	every    = "*"
)

// Owner returns the name of the user who has a key.
func (f *File) Owner(key ssh.PublicKey) (string, error) {
	fingerprint := ssh.FingerprintSHA256(key)
	name, ok := f.owners[fingerprint]
	if !ok {
		return "", problem.New("no user has the key %s", fingerprint).Fix("sign with another, by --key, or have it added to the workers' file")
	}
	return name, nil
}

// Signatory returns in whose name a key has signed an order. That is its [File.Owner], or for the
// workers' key, which signs nothing else, the schedule of a launch.
func (f *File) Signatory(key ssh.PublicKey, o order.Order) (string, error) {
	switch {
	case o.Launch == nil || o.Launch.Schedule == "":
		return f.Owner(key)
	case f.key == nil || !bytes.Equal(key.Marshal(), f.key.Signer.PublicKey().Marshal()):
		return "", problem.New("only the workers' key may sign for a schedule").Fix("launch the job in your own name")
	}
	return scheduleUser + o.Launch.Schedule, nil
}

// PermitOrder returns the job of an order to launch, if its [File.Signatory] may ask for all that it
// does. Signer is the fingerprint of its key.
func (f *File) PermitOrder(signatory, signer string, o order.Order) (job *Job, err error) {
	if o.Launch.Schedule != "" {
		return f.permitScheduled(o.Launch)
	}
	if job, err = f.Permit(signatory, o.Launch); err != nil {
		return nil, err
	}
	if _, err := f.Inputs(o.Cluster, signer, o.Launch); err != nil {
		return nil, err
	}
	return job, nil
}

// Permit returns the job of a launch, if a user has a role for it. It does not look at variables and options.
func (f *File) Permit(user string, l *order.Launch) (*Job, error) {
	if err := l.Validate(); err != nil {
		return nil, err
	}
	job := f.Jobs[l.Job]
	if job == nil {
		return nil, problem.New("there is no job %q", l.Job).Fix("%s may check or run %q", user, f.jobsOf(user))
	}
	switch checks := f.may(user, l.Job, mayCheck); {
	case !checks:
		return nil, problem.New("%s has no role for the job %s on the inventory %s", user, l.Job, job.Inventory).Fix("have one added to the workers' file")
	case l.Changes() && !f.may(user, l.Job, mayRun):
		return nil, order.OnlyChecks(user, l.Job)
	}
	return job, nil
}

// Catalog returns what a user may launch.
func (f *File) Catalog(user string) order.Catalog {
	catalog := order.Catalog{User: user, Jobs: []order.Job{}}
	if f.key != nil {
		catalog.WorkersKey = f.key.Public
	}
	for _, name := range f.jobsOf(user) {
		job := f.rules(name)
		job.MayRun = f.may(user, name, mayRun)
		job.MayAnswer = f.answers(user, &order.Launch{Job: name}) == nil
		catalog.Jobs = append(catalog.Jobs, *job)
	}
	return catalog
}

// may needs one role to grant it all, so that two never add up to more than each.
func (f *File) may(user, job, act string) bool {
	return f.Users[user] != nil && slices.ContainsFunc(f.Users[user].Roles, func(name string) bool {
		role := f.Roles[name]
		return (role.May == act || role.May == mayRun) && role.covers(job, f.Jobs[job])
	})
}

func (r *Role) covers(name string, job *Job) bool {
	lists := func(names []string, name string) bool {
		return slices.Contains(names, name) || slices.Contains(names, every)
	}
	return lists(r.Jobs, name) && lists(r.Inventories, job.Inventory)
}

func (f *File) jobsOf(user string) (names []string) {
	for name := range sorted(f.Jobs) {
		if f.may(user, name, mayCheck) {
			names = append(names, name)
		}
	}
	return names
}
