package store

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/grant"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/sdk/abi"
)

// A Project is what a drover.toml and its lock say about modules.
type Project struct {
	Options
	Lock   *lockfile.Lock
	Grants map[string]abi.Grants // by module
}

// ReadProject reads the files that o names. It opens no module.
func ReadProject(o Options) (*Project, error) {
	p := &Project{Options: o, Lock: new(lockfile.Lock)}
	if o.Config == "" {
		return p, nil
	}
	return p, p.read()
}

func (p *Project) read() (err error) {
	if p.Lock, err = lockfile.Read(p.dir()); err == nil {
		p.Grants, err = grant.Read(p.Config)
	}
	return err
}

func (p *Project) dir() string { return filepath.Dir(p.Config) }

// openProject adds the modules that are not built in. One that is named for this
// run takes the place of a pinned one of the same name, and has its grants.
func (s *Store) openProject() error {
	p, err := ReadProject(s.options)
	if err != nil {
		return err
	}
	replaced := map[string]bool{}
	for _, file := range p.Modules {
		name, err := s.addFile(p, file)
		if err != nil {
			return problem.Locate(problem.Pos{File: file}, err)
		}
		replaced[name] = true
	}
	for _, name := range p.Lock.Names() {
		if replaced[name] {
			continue
		}
		pin := p.Lock.Modules[name]
		module := s.newModule(hostfuncs.Options{
			Name: name, Hash: pin.SHA256, File: pin.File, Grants: grant.Anchored(p.Grants[name], p.dir()),
			Code: func() ([]byte, error) { return p.Pinned(pin) },
		})
		s.hashes[name] = pin.SHA256
		if err := s.index(module, name, pin.Plugins, pinnedAs(pin.Plugins)); err != nil {
			return problem.Locate(p.Lock.Pos(), err)
		}
	}
	return nil
}

func (s *Store) addFile(p *Project, file string) (name string, _ error) {
	found, err := parcel.Read(file)
	if err != nil {
		return "", err
	}
	c := p.candidate(found)
	if err := p.Signers.Admit(found); err != nil {
		return "", err
	}
	module, err := s.load(p, c)
	if err != nil {
		return "", err
	}
	if c.usurps(p) {
		return "", usurper(c).Fix("if it is that module, rename the file to %s%s", c.Name, c.Suffix())
	}
	s.hashes[c.Name] = c.SHA256
	return c.Name, s.index(module, c.Name, Provided(c.Manifest), asFile(p.Lock.Modules[c.Name].Plugins))
}

// Pinned returns a module's code, if it is intact and the project trusts its signer.
func (p *Project) Pinned(pin lockfile.Module) ([]byte, error) {
	code, err := p.Intact(pin)
	if err != nil {
		return nil, err
	}
	return code, p.admitPinned(pin, code)
}

// Intact returns a module's code, if it is still what was pinned.
func (p *Project) Intact(pin lockfile.Module) ([]byte, error) {
	file := p.Lock.Path(pin.File)
	code, err := parcel.ReadCode(file)
	remedy := ""
	if pin.URL != "" {
		remedy = `run "drover plugin sync" to get it again`
	}
	if err != nil {
		return nil, problem.New("%w", err).Fix("%s", cmp.Or(remedy, `build or restore it, or drop it with "drover plugin remove"`))
	}
	if sum := parcel.Checksum(code); sum != pin.SHA256 {
		if parcel.Checksum(bytes.ReplaceAll(code, []byte("\r\n"), []byte("\n"))) == pin.SHA256 {
			remedy = `its lines now end in CRLF: convert them back, and put "*.star -text" in .gitattributes`
		}
		return nil, problem.New("%s has changed: its SHA-256 is %s, and %s pins %s", file, sum, lockfile.Name, pin.SHA256).
			Fix("%s", cmp.Or(remedy, `if you meant it to, run "drover plugin add `+file+`"`))
	}
	return code, nil
}

// admitPinned also takes a signature beside the file, which may have come after the pin.
func (p *Project) admitPinned(pin lockfile.Module, code []byte) error {
	module := &parcel.Parcel{Code: code, Signature: pin.Signature, File: p.Lock.Path(pin.File)}
	err := p.Signers.Admit(module)
	if err != nil {
		if module.Signature, _ = parcel.ReadSignature(module.File); module.Signature != "" {
			return p.Signers.Admit(module)
		}
	}
	return err
}

// Unpinned returns the modules in roles and collections that the project does not pin.
func (p *Project) Unpinned() []parcel.Carried {
	return slices.DeleteFunc(p.Shelves.Carried(), func(c parcel.Carried) bool {
		return p.pinOf(&parcel.Parcel{File: c.File, Origin: c.Source}) != ""
	})
}

// pinOf returns the name of the pin that has a module's file or origin, or "".
func (p *Project) pinOf(module *parcel.Parcel) string {
	for _, name := range p.Lock.Names() {
		if pin := p.Lock.Modules[name]; parcel.SameOrigin(pin.URL, module.Origin) || p.Lock.Is(pin.File, module.File) {
			return name
		}
	}
	return ""
}

// Provided returns a module's plugins as a pin lists them.
func Provided(m *abi.Manifest) []lockfile.Plugin {
	list := make([]lockfile.Plugin, len(m.Plugins))
	for i, d := range m.Plugins {
		list[i] = lockfile.Plugin{Kind: d.Kind, Names: append([]string{d.Name}, d.Aliases...)}
	}
	return list
}
