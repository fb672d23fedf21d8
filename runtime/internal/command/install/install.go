// Package install fetches the roles and collections that a project requires, pins them in
// drover.lock, and puts them where runs find them. Call [Run].
//
// Nothing in the project changes until every piece is at hand, and then all change at once.
package install

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/runtime/internal/command/install/galaxy"
)

// maxFetches is how many archives or repositories are fetched at once.
const maxFetches = 32

// Options say what to install.
type Options struct {
	// Files list the requirements. By default they are those of the last install, or the usual ones.
	Files []string
	// Locked refuses to change the lock file, and Offline to use the network.
	Locked, Offline bool
	// Update chooses versions afresh: of the pieces in Only, or of all.
	Update bool
	Only   []string
	Warn   func(text string)
}

// A Change is a difference in the lock file. Before or After is empty if the piece is new or gone.
type Change struct{ Piece, Before, After string }

func (c Change) String() string {
	switch {
	case c.Before == "":
		return "add " + c.Piece + " " + c.After
	case c.After == "":
		return "remove " + c.Piece + " " + c.Before
	}
	return "change " + c.Piece + " from " + c.Before + " to " + c.After
}

// A Result says what an install did.
type Result struct {
	Changes            []Change
	Roles, Collections int
	Wrote              bool // the installed files were replaced
}

type installer struct {
	Options
	ctx        context.Context
	dir        string // the project's
	configured []config.GalaxyServer
	lock       *lockfile.Lock // as it was
	cache      cache
	folder     folder
	web        *galaxy.Server
	busy       chan struct{} // a token for each fetch under way

	opened   memo[config.GalaxyServer, *galaxy.Server]
	versions memo[offer, []string]
	known    memo[offer, *candidate]
	guessed  sync.Map // the names of collections
	guesses  sync.WaitGroup
}

var errUnchanged = errors.New("the lock file stays as it is")

// Run installs a project's requirements.
func Run(ctx context.Context, s *config.Settings, o Options) (result Result, err error) {
	ctx, cancel := context.WithCancel(ctx)
	in := &installer{
		Options: o, ctx: ctx, dir: s.ProjectDir, configured: serversIn(s), cache: cacheIn(s), folder: folderIn(s.ProjectDir),
		web: galaxy.Anonymous(ctx, s.Galaxy), busy: make(chan struct{}, maxFetches),
	}
	defer in.cache.sweep()
	defer in.guesses.Wait()
	defer cancel()
	err = lockfile.Edit(in.dir, func(lock *lockfile.Lock) (err error) {
		in.lock = new(*lock)
		result, err = in.run(lock)
		return err
	})
	if errors.Is(err, errUnchanged) {
		return result, nil
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err() // each download has its own words for that
	}
	return result, err
}

// run installs, and makes lock say what it installed.
func (in *installer) run(lock *lockfile.Lock) (Result, error) {
	if err := in.checkOnly(); err != nil {
		return Result{}, err
	}
	if len(in.Files) > 0 {
		lock.Requirements = nil
	}
	for _, file := range in.Files {
		relative, err := lock.Relative(file)
		if err != nil {
			return Result{}, problem.At(problem.Pos{File: file}, "%w", err).Fix("check the path after -r")
		}
		lock.Requirements = append(lock.Requirements, relative)
	}
	files := lock.Requirements
	if len(files) == 0 {
		files = existing(in.dir, usualFiles...)
	}
	if len(files) == 0 && (len(lock.Modules) == 0 || lock.PinsRequirements()) {
		return Result{}, problem.New("there is no requirements.yml in %s", in.dir).Fix("run this in the project's folder, or name the file with -r")
	}
	required, err := readRequirements(in.dir, files)
	if err != nil {
		return Result{}, err
	}
	each, err := inParallel([]kind{role, collection}, func(k kind) ([]*piece, error) {
		ofKind := slices.DeleteFunc(slices.Clone(required), func(r requirement) bool { return r.kind != k })
		if k == role {
			return in.roles(ofKind)
		}
		return in.collections(ofKind)
	})
	if err != nil {
		return Result{}, err
	}

	lock.Roles, lock.Collections = pinsOf(each[0]), pinsOf(each[1])
	result := Result{Changes: changes(in.lock, lock), Roles: len(each[0]), Collections: len(each[1])}
	if in.Locked && len(result.Changes) > 0 {
		var lines []string
		for _, c := range result.Changes {
			lines = append(lines, c.String())
		}
		return Result{}, problem.At(lock.Pos(), "it does not match the requirements. An install would %s", strings.Join(lines, "; ")).
			Fix(`run "drover install" without --locked, and commit the file`)
	}
	if pieces := slices.Concat(each...); !in.folder.holds(lock, pieces) {
		if err := in.folder.replace(lock, pieces); err != nil {
			return Result{}, err
		}
		result.Wrote = true
	}
	if in.Locked || len(result.Changes) == 0 && slices.Equal(in.lock.Requirements, lock.Requirements) {
		return result, errUnchanged
	}
	return result, nil
}

func (in *installer) checkOnly() error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(in.lock.Roles)), maps.Keys(in.lock.Collections))
	for _, name := range in.Only {
		if !slices.Contains(names, name) {
			return problem.At(in.lock.Pos(), "it pins no role or collection %q", name).Fix("name one that it does").Suggest(name, slices.Values(names))
		}
	}
	return nil
}

// servers returns those to ask for a requirement, in order.
func (in *installer) servers(r requirement) (servers []*galaxy.Server, err error) {
	if in.Offline {
		return nil, errOffline()
	}
	chosen := in.configured
	if r.server != "" {
		i := slices.IndexFunc(chosen, func(s config.GalaxyServer) bool {
			return s.Name == r.server || strings.TrimSuffix(s.URL, "/") == strings.TrimSuffix(r.server, "/")
		})
		if chosen = []config.GalaxyServer{{Name: requirement{from: r.server}.origin(), URL: r.server, Timeout: in.configured[0].Timeout}}; i >= 0 {
			chosen = in.configured[i : i+1]
		}
	}
	return inParallel(chosen, func(c config.GalaxyServer) (*galaxy.Server, error) {
		return in.opened.get(c, func() (*galaxy.Server, error) { return galaxy.New(in.ctx, c) })
	})
}

func pinsOf(pieces []*piece) map[string]lockfile.Pin {
	pins := map[string]lockfile.Pin{}
	for _, p := range pieces {
		pins[p.name] = p.pin
	}
	return pins
}

func pinsIn(lock *lockfile.Lock, k kind) map[string]lockfile.Pin {
	if k == role {
		return lock.Roles
	}
	return lock.Collections
}

func changes(before, after *lockfile.Lock) (all []Change) {
	for _, k := range []kind{collection, role} {
		old, now := pinsIn(before, k), pinsIn(after, k)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))))) {
			if old[name] != now[name] {
				all = append(all, Change{"the " + string(k) + " " + name, old[name].String(), now[name].String()})
			}
		}
	}
	return all
}
