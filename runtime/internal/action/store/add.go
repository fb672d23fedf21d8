package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

const downloadTimeout = 5 * time.Minute

// A Candidate is a module that has been read, and has described itself.
type Candidate struct {
	Name     string
	SHA256   string
	Manifest *abi.Manifest

	file, url string
	code      []byte
}

// Examine reads the module in a file or at a URL. It is run only to describe
// itself, with no grant.
func Examine(ctx context.Context, source string, o Options) (*Candidate, error) {
	c := &Candidate{file: source}
	address, err := url.Parse(source)
	if err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		c.code, err = download(ctx, address)
		address.User, address.RawQuery = nil, "" // which may hold credentials
		c.file, c.url, source = address.Path, address.String(), address.String()
	} else {
		c.code, err = ReadModule(source)
	}
	if err != nil {
		return nil, err
	}
	if c.Name, err = ModuleName(c.file); err != nil {
		return nil, err
	}
	s, err := Open(Options{CacheDir: o.CacheDir, Native: o.Native, Log: o.Log})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c.SHA256 = checksum(c.code)
	if c.Manifest, err = s.Load(c.Name, c.code, abi.Grants{}); err != nil {
		return nil, problem.Locate(problem.Pos{File: source}, err)
	}
	return c, nil
}

func download(ctx context.Context, address *url.URL) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if address.Scheme == "https" && next.URL.Scheme != "https" || len(earlier) > 10 {
			return errors.New("it redirects to plain HTTP, or without end")
		}
		return nil
	}}
	place := address.Host + address.Path
	response, err := client.Do(request)
	if e, ok := errors.AsType[*url.Error](err); ok {
		return nil, problem.New("download %s: %w", place, e.Err).Fix("check the URL, or download the file and add that")
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, problem.New("download %s: the server answers %s", place, response.Status).Fix("check the URL")
	}
	return readModule(response.Body, place)
}

// Add pins a module in the project of a drover.toml, which is created if need
// be. A downloaded module is kept in the project's plugins folder, so that no run
// needs the network. With grant, it also gets the grants that it asks for.
func Add(config string, c *Candidate, grant bool) error {
	dir := filepath.Dir(config)
	lock, err := ReadLock(dir)
	if err != nil {
		return err
	}
	pin, err := c.pin(dir, lock)
	if err != nil {
		return err
	}
	edited, err := editGrants(config, c.Name, func(old abi.Grants) abi.Grants {
		if grant {
			return union(old, Asks(c.Manifest))
		}
		return old
	})
	if err != nil {
		return err
	}
	if c.url != "" {
		if err := os.MkdirAll(filepath.Dir(pin.Path(dir)), 0o777); err != nil {
			return err
		}
		if err := replaceFile(pin.Path(dir), c.code); err != nil {
			return err
		}
	}
	lock.Modules[c.Name] = pin
	if err := lock.write(dir); err != nil {
		return err
	}
	return replaceFile(config, edited)
}

// pin returns the module's entry in lock, if there is room for it.
func (c *Candidate) pin(dir string, lock *Lock) (Pin, error) {
	pin := Pin{File: "plugins/" + c.Name + ".wasm", URL: c.url, SHA256: c.SHA256, Plugins: provided(c.Manifest)}
	if c.url == "" {
		var err error
		if pin.File, err = filepath.Abs(c.file); err != nil {
			return pin, err
		}
		if inside, err := filepath.Rel(dir, pin.File); err == nil && filepath.IsLocal(inside) {
			pin.File = inside
		}
	} else if old, err := ReadModule(pin.Path(dir)); err == nil && checksum(old) != c.SHA256 && lock.Modules[c.Name].URL == "" {
		return pin, problem.New("%s is in the way, and was not downloaded", pin.Path(dir)).Fix("move it away")
	}
	names := newStore(Options{})
	for _, name := range slices.Sorted(maps.Keys(lock.Modules)) {
		if name != c.Name {
			if err := names.index(nil, name, lock.Modules[name].Plugins); err != nil {
				return pin, err
			}
		}
	}
	return pin, names.index(nil, c.Name, pin.Plugins)
}

// Remove takes a module and its grants out of a project. Its file stays.
func Remove(config, name string) (Pin, error) {
	dir := filepath.Dir(config)
	lock, err := ReadLock(dir)
	if err != nil {
		return Pin{}, err
	}
	pin, err := lock.Find(name)
	if err != nil {
		return pin, err
	}
	edited, err := editGrants(config, name, func(abi.Grants) abi.Grants { return abi.Grants{} })
	if err != nil {
		return pin, err
	}
	if err := replaceFile(config, edited); err != nil {
		return pin, err
	}
	delete(lock.Modules, name)
	return pin, lock.write(dir)
}

// Find returns a module's pin.
func (l *Lock) Find(name string) (Pin, error) {
	pin, ok := l.Modules[name]
	if !ok {
		return pin, problem.New("this project has no module %q", name).Fix(`"drover plugin list" shows them`).Suggest(name, maps.Keys(l.Modules))
	}
	return pin, nil
}

// editGrants returns what a drover.toml is to hold, without writing it.
func editGrants(config, module string, edit func(abi.Grants) abi.Grants) ([]byte, error) {
	content, err := os.ReadFile(config)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all, err := parseGrants(config, string(content))
	if err != nil {
		return nil, err
	}
	grants := edit(all[module])
	if slices.Equal(GrantLines(grants), GrantLines(all[module])) {
		return content, nil
	}
	edited, err := withGrants(config, string(content), module, grants)
	return []byte(edited), err
}

// Summary lists plugins, as "strategy canary, filter slug".
func Summary(plugins []Provided) string {
	parts := make([]string, len(plugins))
	for i, p := range plugins {
		parts[i] = fmt.Sprintf("%s %s", p.Kind, strings.Join(p.Names, " or "))
	}
	return strings.Join(parts, ", ")
}
