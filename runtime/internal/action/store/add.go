package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/grant"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/sdk/abi"
)

// Add pins a module, and creates drover.toml if need be. One from elsewhere is copied to the
// project's plugins folder, so that no run needs the network. With granting, it also gets
// what it asks for.
func (p *Project) Add(c *Candidate, granting bool) error {
	return p.edit(func(lock *lockfile.Lock) error {
		pin, err := c.pin(lock)
		if err != nil {
			return err
		}
		var more abi.Grants
		if granting {
			more = grant.Missing(c.Manifest, p.Grants[c.Name])
		}
		config, err := grant.Add(p.Config, c.Name, more)
		if err != nil {
			return err
		}
		if pin.URL != "" {
			if err := p.place(pin.File, c.Code, lock.Modules[c.Name].SHA256); err != nil {
				return err
			}
		}
		lock.Modules[c.Name] = pin
		return atomicfile.Replace(p.Config, config)
	})
}

// edit changes the project's files, and reads them again.
func (p *Project) edit(change func(*lockfile.Lock) error) error {
	if err := lockfile.Edit(p.dir(), change); err != nil {
		return err
	}
	return p.read()
}

// pin returns the module's entry in lock, if there is room for it.
func (c *Candidate) pin(lock *lockfile.Lock) (pin lockfile.Module, err error) {
	pin = lockfile.Module{
		Version: c.Version, SHA256: c.SHA256, Signature: c.Signature,
		Asks: new(lockfile.Grants(grant.Asks(c.Manifest))), Plugins: Provided(c.Manifest),
	}
	old := lock.Modules[c.Name]
	if c.File != "" {
		if pin.File, err = lock.Relative(c.File); err != nil {
			return pin, err
		}
	}
	switch {
	case c.Origin != "" && !filepath.IsLocal(pin.File):
		pin.File, pin.URL = "plugins/"+c.Name+c.Suffix(), c.Origin
		if there, err := parcel.ReadCode(lock.Path(pin.File)); err == nil && parcel.Checksum(there) != c.SHA256 && (old.URL == "" || old.File != pin.File) {
			return pin, problem.New("%s is in the way, and was not downloaded", lock.Path(pin.File)).Fix("move it away")
		}
	case old.File == pin.File && old.SHA256 == pin.SHA256:
		pin.URL = old.URL // it is the copy that was made from there
	}
	names := newStore(Options{})
	for _, name := range lock.Names() {
		if name != c.Name {
			if err := names.index(nil, name, lock.Modules[name].Plugins, pinnedAs(nil)); err != nil {
				return pin, err
			}
		}
	}
	return pin, names.index(nil, c.Name, pin.Plugins, pinnedAs(nil))
}

// place writes the project's copy of a module. What is there is set aside, unless it has the
// checksum spent, since somebody may have edited it.
func (p *Project) place(file string, code []byte, spent string) error {
	path := p.Lock.Path(file)
	if !filepath.IsLocal(file) || filepath.Dir(file) != "plugins" {
		return problem.At(p.Lock.Pos(), "it has a copy at %s, and copies are kept only in plugins/", file).Fix(`add the module again with "drover plugin add"`)
	}
	switch there, err := parcel.ReadCode(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case parcel.Checksum(there) == parcel.Checksum(code):
		return nil
	case parcel.Checksum(there) != spent:
		aside := path + "." + parcel.Checksum(there)[:8] + ".orig"
		if err := os.Rename(path, aside); err != nil {
			return err
		}
		if p.Log != nil {
			p.Log(event.Message{Level: event.Notice, Text: "the file that was there is now " + aside})
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Replace(path, code)
}

// Sync makes a pinned module's file what the lock says, and reports whether it had to
// fetch it. It never changes the lock.
func (p *Project) Sync(ctx context.Context, pin lockfile.Module, offline bool) (fetched bool, _ error) {
	if there, err := parcel.ReadCode(p.Lock.Path(pin.File)); pin.URL == "" || err == nil && parcel.Checksum(there) == pin.SHA256 {
		_, err := p.Pinned(pin)
		return false, err
	}
	code, err := p.restore(ctx, pin, offline)
	if err != nil {
		return false, err
	}
	if err := p.admitPinned(pin, code); err != nil {
		return false, err
	}
	return true, p.place(pin.File, code, "")
}

// restore gets a pinned module from the cache, or else from where it came.
func (p *Project) restore(ctx context.Context, pin lockfile.Module, offline bool) ([]byte, error) {
	user, _ := os.UserCacheDir()
	cached := filepath.Join(cmp.Or(p.CacheDir, filepath.Join(user, "drover")), "modules-v1", pin.SHA256)
	if code, err := parcel.ReadCode(cached); err == nil && parcel.Checksum(code) == pin.SHA256 {
		return code, nil
	}
	if offline && strings.Contains(pin.URL, "://") {
		return nil, problem.New("the module from %s is not in the cache", pin.URL).Fix("install once without --offline")
	}
	code, err := p.Shelves.Restore(ctx, pin.URL, pin.SHA256)
	if err == nil && filepath.IsAbs(cached) && os.MkdirAll(filepath.Dir(cached), 0o700) == nil {
		_ = atomicfile.Write(cached, code, 0o600) // a cache may be read-only
	}
	return code, err
}

// Update returns the latest module from where a pinned one came. It may be the same.
func (p *Project) Update(ctx context.Context, name string) (*Candidate, error) {
	pin, err := p.Lock.Find(name)
	if err != nil {
		return nil, err
	}
	source := p.Lock.Path(pin.File)
	if pin.URL != "" {
		if source, err = parcel.Newest(ctx, pin.URL); err != nil {
			return nil, err
		}
	}
	return p.Admit(ctx, Offer{Source: source, Name: name})
}

// Remove takes a module and its grants out of the project. Its file stays.
func (p *Project) Remove(name string) (pin lockfile.Module, err error) {
	err = p.edit(func(lock *lockfile.Lock) error {
		if pin, err = lock.Find(name); err != nil {
			return err
		}
		config, err := grant.Remove(p.Config, name)
		if err != nil {
			return err
		}
		delete(lock.Modules, name)
		return atomicfile.Replace(p.Config, config)
	})
	return pin, err
}
