package config

import (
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

// Permit returns the job of a launch, if a user that [File.Owner] gave may ask for
// all that it does.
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
	case !l.Check && !f.may(user, l.Job, mayRun):
		return nil, problem.New("%s may only check the job %s", user, l.Job).Fix("launch it with --check")
	}
	for name := range sorted(l.Vars) {
		if !slices.Contains(job.Vars, name) {
			return nil, problem.New("the job %s does not let a caller set %.80q", l.Job, name).Fix("set only %q", job.Vars)
		}
	}
	return job, nil
}

// may needs one role to grant it all, so that two never add up to more than each.
func (f *File) may(user, job, act string) bool {
	covers := func(names []string, name string) bool {
		return slices.Contains(names, name) || slices.Contains(names, every)
	}
	return slices.ContainsFunc(f.Users[user].Roles, func(name string) bool {
		role := f.Roles[name]
		return (role.May == act || role.May == mayRun) && covers(role.Jobs, job) && covers(role.Inventories, f.Jobs[job].Inventory)
	})
}

func (f *File) jobsOf(user string) (names []string) {
	for name := range sorted(f.Jobs) {
		if f.may(user, name, mayCheck) {
			names = append(names, name)
		}
	}
	return names
}
