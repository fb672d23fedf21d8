package install

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/runtime/internal/command/install/galaxy"
)

// A piece is a role or a collection whose files are at hand.
type piece struct {
	kind kind
	name string
	pin  lockfile.Pin
	dir  string // in the cache, or where it is installed
}

// place is where a piece goes in the folder of installed ones.
func place(k kind, name string) string {
	if k == role {
		return filepath.Join(lockfile.RolesDir, name)
	}
	return filepath.Join(lockfile.CollectionsDir, "ansible_collections", strings.Replace(name, ".", "/", 1))
}

// pinFor is the part of a pin that says what was asked for.
func pinFor(r requirement) lockfile.Pin {
	if r.kind == collection && r.way == fromGalaxy { // whose range is tested each time
		return lockfile.Pin{}
	}
	return lockfile.Pin{From: r.origin(), Wanted: r.version}
}

// pinsOf returns the pins that still stand for a requirement, by name. Files on disk are
// always read again.
func (in *installer) pinsOf(r requirement) map[string]lockfile.Pin {
	pins, asked := map[string]lockfile.Pin{}, pinFor(r)
	for name, pin := range pinsIn(in.lock, r.kind) {
		if r.way == fromDisk || pin.From != asked.From || pin.Wanted != asked.Wanted || r.name != "" && r.name != name {
			continue
		}
		if in.Update && (len(in.Only) == 0 || slices.Contains(in.Only, name)) {
			return nil
		}
		pins[name] = pin
	}
	return pins
}

// obtain returns the pieces that a requirement names. If it has pins, they are those very
// ones: from the project or the cache if they are whole there, and otherwise fetched again.
func (in *installer) obtain(r requirement, pins map[string]lockfile.Pin) ([]*piece, error) {
	var pieces []*piece
	var pinned lockfile.Pin
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		pinned = pins[name]
		for _, dir := range []string{filepath.Join(in.folder.current, place(r.kind, name)), in.cache.dirOf(pinned.SHA256)} {
			if sum, err := hashTree(dir); err == nil && sum == pinned.SHA256 {
				pieces = append(pieces, &piece{r.kind, name, pinned, dir})
				break
			}
		}
	}
	if len(pins) > 0 && len(pieces) == len(pins) {
		return pieces, nil
	}

	pieces, err := in.fetch(r, pinned)
	for _, p := range pieces {
		pin, ok := pins[p.name]
		if len(pins) > 0 && p.pin.SHA256 != pin.SHA256 {
			return nil, r.fault(problem.New("its files are not those that %s pins", lockfile.Name).
				Fix(`find out why they have changed; "drover install --update %s" accepts the new ones`, slices.Min(slices.Collect(maps.Keys(pins)))))
		}
		if ok {
			p.pin = pin
		}
	}
	return pieces, r.fault(err)
}

// fetch gets a requirement from where it says. pin may be zero.
func (in *installer) fetch(r requirement, pin lockfile.Pin) ([]*piece, error) {
	switch {
	case r.way == fromDisk:
		return in.gather(r, func(dir string) (string, error) { return "", copyFromDisk(onDisk(r.from, in.dir), dir) })
	case in.Offline:
		return nil, errOffline()
	case r.way == fromGit:
		return in.gather(r, func(dir string) (string, error) { return in.checkOut(r, pin.Commit, dir) })
	case r.way == fromURL:
		address, err := url.Parse(r.from)
		if err != nil {
			return nil, problem.New("its address cannot be read").Fix("escape each special character in it, as in %%20")
		}
		return in.gather(r, func(dir string) (string, error) { return in.download(in.web, address, "", dir) })
	case r.kind == role:
		return in.fetchRole(r, pin)
	}
	return in.fetchLocked(r, pin.Version)
}

func errOffline() error {
	return problem.New("it is not both in %s and in the cache", lockfile.Name).Fix("install once without --offline")
}

// gather has fill put files in a new folder, and moves each role or collection there to the
// cache. fill returns their commit, if they have one.
func (in *installer) gather(r requirement, fill func(dir string) (commit string, err error)) ([]*piece, error) {
	in.busy <- struct{}{}
	defer func() { <-in.busy }()
	scratch, err := in.cache.scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	pin, dir := pinFor(r), filepath.Join(scratch, "files")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	if pin.Commit, err = fill(dir); err != nil {
		return nil, err
	}
	tops, err := findTops(r, dir)
	if err != nil {
		return nil, err
	}

	var pieces []*piece
	for _, top := range tops {
		p := &piece{kind: r.kind, name: r.name, pin: pin, dir: filepath.Join(dir, top)}
		if err := closeLinks(dir, top); err != nil {
			return nil, err
		}
		if r.kind == collection {
			m, err := readManifest(p.dir)
			if err != nil {
				return nil, err
			}
			p.name, p.pin.Version = m.name, m.version
		}
		pieces = append(pieces, p)
	}
	for _, p := range pieces { // only now, since a link may lead from one to another
		if p.pin.SHA256, err = in.cache.adopt(p.dir); err != nil {
			return nil, err
		}
		p.dir = in.cache.dirOf(p.pin.SHA256)
	}
	return pieces, nil
}

// download unpacks an archive into dir. sum, if not empty, is the SHA-256 that it must have.
func (in *installer) download(server *galaxy.Server, address *url.URL, sum, dir string) (commit string, err error) {
	body, err := server.Open(in.ctx, address)
	if err != nil {
		return "", err
	}
	defer body.Close()
	hash := sha256.New()
	if commit, err = unpackGzip(io.TeeReader(body, hash), dir); err != nil {
		return "", err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); sum != "" && got != sum {
		return "", problem.New("%s has the SHA-256 %s, and the server says %s", galaxy.Public(address), got, sum).Fix("try again, or use another server")
	}
	return commit, nil
}

// adopt makes requirements the dependencies of the piece that r named. Only a piece from
// disk may depend on what is on this machine.
func adopt(needed []requirement, r requirement, name string) error {
	for i, n := range needed {
		local := n.way == fromDisk || n.way == fromGit && (strings.HasPrefix(n.from, "file:") || !strings.Contains(n.from, ":"))
		if local && r.way != fromDisk && !strings.HasPrefix(r.from, "file:") {
			return problem.New("it depends on the path %s on this machine", n.from).Fix("have it name a version in Galaxy or a repository")
		}
		needed[i].pos, needed[i].by = r.pos, name
	}
	return nil
}
