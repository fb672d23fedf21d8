package install

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/runtime/internal/command/install/galaxy"
)

// collections obtains some collections, and all that they depend on.
func (in *installer) collections(required []requirement) ([]*piece, error) {
	wants, err := in.wants(required)
	if err != nil {
		return nil, err
	}
	chosen, err := (&solver{candidates: in.candidates}).solve(wants)
	if err != nil {
		return nil, err
	}
	return inParallel(slices.Sorted(maps.Keys(chosen)), func(name string) (*piece, error) { return chosen[name].obtain() })
}

// wants finds out which collections some requirements mean. It also begins to fetch the
// best version of each, which the solver then mostly finds waiting.
func (in *installer) wants(required []requirement) ([]want, error) {
	each, err := inParallel(required, func(r requirement) ([]want, error) {
		if r.way != fromGalaxy {
			return in.givenWants(r)
		}
		span, err := parseRange(r.version)
		return []want{{requirement: r, span: span}}, err
	})
	wants := slices.Concat(each...)
	for _, w := range wants {
		if _, begun := in.guessed.LoadOrStore(w.name, true); !begun {
			in.guesses.Go(func() { in.guess(wantsOf(wants, w.name)) })
		}
	}
	return wants, err
}

// guess fetches what the solver would choose if nothing else wanted the collection.
// The solver meets any error again, if it matters.
func (in *installer) guess(wants []want) {
	for c, err := range in.candidates(wants) {
		if err == nil {
			in.guesses.Go(func() { _, _ = c.obtain() })
			_, _ = c.wants()
		}
		return
	}
}

// givenWants fetches a repository, an archive or a folder, and wants each collection in it.
func (in *installer) givenWants(r requirement) ([]want, error) {
	pieces, err := in.obtain(r, in.pinsOf(r))
	wants := make([]want, len(pieces))
	for i, p := range pieces {
		wants[i] = want{requirement: r, given: in.fromFiles(r, p.name, p.pin.Version, func() (*piece, error) { return p, nil })}
		wants[i].name = p.name
	}
	return wants, err
}

// fromFiles is the candidate whose dependencies are read from its own manifest.
func (in *installer) fromFiles(r requirement, name, version string, obtain func() (*piece, error)) *candidate {
	return &candidate{name: name, version: version, obtain: obtain, wants: sync.OnceValues(func() ([]want, error) {
		p, err := obtain()
		if err != nil {
			return nil, err
		}
		m, err := readManifest(p.dir)
		if err != nil {
			return nil, r.fault(err)
		}
		return in.dependencies(r, name, m.dependencies)
	})}
}

func (in *installer) dependencies(r requirement, name string, ranges map[string]string) ([]want, error) {
	needed, err := collectionDependencies(ranges)
	if err == nil {
		err = adopt(needed, r, name)
	}
	if err != nil {
		return nil, r.fault(err)
	}
	return in.wants(needed)
}

// candidates yields the files that a want names; or else the locked version, and then
// those of each server in turn.
func (in *installer) candidates(wants []want) iter.Seq2[*candidate, error] {
	return func(yield func(*candidate, error) bool) {
		r, all := wants[0].requirement, span{}
		for _, w := range wants {
			if w.given != nil {
				yield(w.given, nil)
				return
			}
			if all = append(all, w.span...); r.server == "" {
				r.server = w.server
			}
		}
		if pin, ok := in.pinsOf(r)[r.name]; ok && all.allows(pin.Version) && !yield(in.locked(r, pin), nil) {
			return
		}
		servers, err := in.servers(r)
		if err != nil {
			yield(nil, r.fault(err))
			return
		}
		for _, server := range servers {
			versions, err := in.versions.get(offer{server, r.name, ""}, func() ([]string, error) { return server.Versions(in.ctx, r.name) })
			if err != nil && !errors.Is(err, galaxy.ErrNotFound) {
				yield(nil, r.fault(err))
				return
			}
			for _, version := range all.pick(versions) {
				if !yield(in.offered(r, offer{server, r.name, version}), nil) {
					return
				}
			}
		}
	}
}

// An offer is a version of a collection on a server.
type offer struct {
	server        *galaxy.Server // nil for the one in the lock file
	name, version string
}

func (in *installer) locked(r requirement, pin lockfile.Pin) *candidate {
	c, _ := in.known.get(offer{nil, r.name, pin.Version}, func() (*candidate, error) {
		return in.fromFiles(r, r.name, pin.Version, sync.OnceValues(func() (*piece, error) {
			return first(in.obtain(r, map[string]lockfile.Pin{r.name: pin}))
		})), nil
	})
	return c
}

func (in *installer) offered(r requirement, o offer) *candidate {
	c, _ := in.known.get(o, func() (*candidate, error) {
		release := sync.OnceValues(func() (*galaxy.Release, error) { return o.server.Release(in.ctx, o.name, o.version) })
		return &candidate{
			name: o.name, version: o.version,
			wants: sync.OnceValues(func() ([]want, error) {
				found, err := release()
				if err != nil {
					return nil, r.fault(err)
				}
				return in.dependencies(r, o.name, found.Dependencies)
			}),
			obtain: sync.OnceValues(func() (*piece, error) {
				found, err := release()
				if err != nil {
					return nil, r.fault(err)
				}
				p, err := first(in.fetchRelease(r, o, found))
				return p, r.fault(err)
			}),
		}, nil
	})
	return c
}

// fetchLocked downloads a locked version from the first server that has it.
func (in *installer) fetchLocked(r requirement, version string) ([]*piece, error) {
	servers, err := in.servers(r)
	if err != nil {
		return nil, err
	}
	for _, server := range servers {
		if release, err := server.Release(in.ctx, r.name, version); err == nil {
			return in.fetchRelease(r, offer{server, r.name, version}, release)
		} else if !errors.Is(err, galaxy.ErrNotFound) {
			return nil, err
		}
	}
	return nil, problem.New("no server has its locked version %s", version).Fix(`"drover install --update %s" chooses another`, r.name)
}

func (in *installer) fetchRelease(r requirement, o offer, release *galaxy.Release) ([]*piece, error) {
	pieces, err := in.gather(r, func(dir string) (string, error) {
		return in.download(o.server, release.Archive, strings.ToLower(release.SHA256), dir)
	})
	if err == nil && (len(pieces) != 1 || pieces[0].name != o.name || pieces[0].pin.Version != o.version) {
		return nil, problem.New("%s gives %s %s for version %s", o.server, pieces[0].name, pieces[0].pin.Version, o.version).Fix("tell the server's keepers, or use another server")
	}
	return pieces, err
}
