package store

import (
	"cmp"
	"context"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/grant"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/sdk/abi"
)

// A Candidate is a module that has been read, and has described itself.
//
// Its name is the first of: the one that the operator gave, that of the pin with its file
// or origin, the one that it declares, and its file's.
type Candidate struct {
	*parcel.Parcel
	Name, Version string
	Manifest      *abi.Manifest

	named bool   // its name is one of the first two
	typed string // the name in the source that the operator typed
}

// candidate returns a module that is still to be loaded.
func (p *Project) candidate(module *parcel.Parcel) *Candidate {
	c := &Candidate{Parcel: module, Name: p.pinOf(module)}
	c.named = c.Name != ""
	c.typed, c.Version = module.Label()
	if pin := p.Lock.Modules[c.Name]; pin.SHA256 == c.SHA256 {
		c.Version, c.Signature = cmp.Or(c.Version, pin.Version), cmp.Or(c.Signature, pin.Signature)
	}
	c.Name = cmp.Or(c.Name, c.typed)
	return c
}

// load has a candidate describe itself, and settles its name. The module has that name's grants.
func (s *Store) load(p *Project, c *Candidate) (*hostfuncs.Module, error) {
	under := func(name string) *hostfuncs.Module {
		return s.newModule(hostfuncs.Options{
			Name: name, Hash: c.SHA256, File: cmp.Or(c.File, c.Base), Grants: grant.Anchored(p.Grants[name], p.dir()),
			Code: func() ([]byte, error) { return c.Code, nil },
		})
	}
	module := under(cmp.Or(c.Name, "unnamed"))
	m, err := module.Manifest() // it can use no grant to answer
	switch {
	case err != nil:
		return nil, err
	case m.Name != "" && !lockfile.IsName(m.Name):
		return nil, problem.New("the module calls itself %.200q, which is not letters, digits, _ and -", m.Name).Fix("rename it in its source")
	case m.Version != "" && (len(m.Version) > 100 || !lockfile.IsName(strings.NewReplacer(".", "_", "+", "_").Replace(m.Version))):
		return nil, problem.New("the module has the version %.200q, which is not letters, digits and any of . _ + -", m.Version).Fix("write it as 1.4.0")
	case m.Name == "" && c.Name == "":
		return nil, problem.New("the module declares no name, and its file's is not letters, digits, _ and -").Fix("rename the file")
	case len(m.Plugins) == 0:
		return nil, problem.New("the module %s declares no plugin", cmp.Or(m.Name, c.Name)).Fix("register its plugins; in Go, from an init function")
	}
	c.Manifest, c.Version = m, cmp.Or(m.Version, c.Version)
	if !c.named && m.Name != "" && m.Name != c.Name {
		c.Name, module = m.Name, under(m.Name)
	}
	return module, grant.CheckRequest(m)
}

// usurps reports whether a module would take over a pin or grants on nothing but its own
// word. Any module can declare any name.
func (c *Candidate) usurps(p *Project) bool {
	pin, pinned := p.Lock.Modules[c.Name]
	return !c.named && c.Name != c.typed && pin.SHA256 != c.SHA256 && (pinned || !grant.None(p.Grants[c.Name]))
}

func usurper(c *Candidate) *problem.Problem {
	return problem.At(c.Pos(), "the module calls itself %s, and would get the place and the grants that this project has for that name", c.Name)
}

// describe loads a candidate in a store of its own, to see whether the project could take it in.
func (p *Project) describe(c *Candidate, claimOf func(pinned []lockfile.Plugin) claim) error {
	s, err := Open(Options{CacheDir: p.CacheDir, Native: p.Native, Log: p.Log})
	if err != nil {
		return err
	}
	defer s.Close()
	module, err := s.load(p, c)
	if err == nil {
		err = s.index(module, c.Name, Provided(c.Manifest), claimOf(p.Lock.Modules[c.Name].Plugins))
	}
	return problem.Locate(c.Pos(), err)
}

// Examine gets a module and has it describe itself, whoever signed it.
func Examine(ctx context.Context, source string, o Options) (*Candidate, error) {
	p, err := ReadProject(o)
	if err != nil {
		return nil, err
	}
	module, err := p.Shelves.Fetch(ctx, source)
	if err != nil {
		return nil, err
	}
	c := p.candidate(module)
	return c, p.describe(c, asFile)
}

// An Offer is a module that the operator wants to pin.
type Offer struct {
	Source string
	Name   string // to pin it under, or ""
	SHA256 string // that it must have, or ""
	// Carried says that the operator named only its role or collection.
	Carried bool
}

// Admit is [Examine] for a module that is to be pinned. One with the wrong checksum or
// signer is refused before any of it runs.
func (p *Project) Admit(ctx context.Context, o Offer) (*Candidate, error) {
	sum := strings.TrimPrefix(strings.ToLower(o.SHA256), "sha256:")
	switch {
	case o.SHA256 != "" && !lockfile.IsSHA256(sum):
		return nil, problem.New("%.200q is not a SHA-256", o.SHA256).Fix("give all 64 hexadecimal digits")
	case o.Name != "" && !lockfile.IsName(o.Name):
		return nil, problem.New("a module cannot be named %.200q", o.Name).Fix("use letters, digits, _ and -")
	}
	module, err := p.Shelves.Fetch(ctx, o.Source)
	if err != nil {
		return nil, err
	}
	if sum != "" && sum != module.SHA256 {
		return nil, problem.At(module.Pos(), "its SHA-256 is %s, not %s", module.SHA256, sum).Fix("check the source and the version with its author")
	}
	c := p.candidate(module)
	if o.Name != "" {
		c.Name, c.named = o.Name, true
	} else if o.Carried {
		c.typed = ""
	}
	if err := p.Signers.Admit(module); err != nil {
		return nil, err
	}
	if err := p.describe(c, pinnedAs); err != nil {
		return nil, err
	}
	if c.usurps(p) {
		return nil, usurper(c).Fix("if it is that module, add this one file with --name %s; if not, with another --name", c.Name)
	}
	return c, nil
}
