package config

import (
	"slices"

	"golang.org/x/crypto/ssh"
)

// MayRead reports whether a user may read what a job has stored when it ran on an
// inventory. The file need not have that job any more, or may give it another inventory.
func (f *File) MayRead(user, job, inventory string) bool {
	covers := func(names []string, name string) bool {
		return slices.Contains(names, name) || slices.Contains(names, every)
	}
	return f.Users[user] != nil && slices.ContainsFunc(f.Users[user].Roles, func(name string) bool {
		return covers(f.Roles[name].Jobs, job) && covers(f.Roles[name].Inventories, inventory)
	})
}

// Readers returns the keys of all who [File.MayRead], beginning with one user's.
func (f *File) Readers(first, job, inventory string) (keys []ssh.PublicKey) {
	for name, user := range sorted(f.Users) {
		switch {
		case !f.MayRead(name, job, inventory):
		case name == first:
			keys = slices.Concat(user.public, keys)
		default:
			keys = append(keys, user.public...)
		}
	}
	return keys
}
