package install

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/runtime/internal/command/install/galaxy"
)

// maxRoles bounds the dependencies that roles may bring in.
const maxRoles = 10_000

// roles obtains some roles, and all that they depend on. As in ansible-galaxy, the first
// requirement of a name decides, and the project's own come first.
func (in *installer) roles(required []requirement) (pieces []*piece, err error) {
	deciding := map[string]requirement{}
	for len(required) > 0 {
		var fresh []requirement
		for _, r := range required {
			earlier, decided := deciding[r.name]
			if !decided {
				deciding[r.name], fresh = r, append(fresh, r)
			} else if r.version != "" && r.version != earlier.version {
				in.Warn(r.fault(problem.New("version %s is passed over, since %s asks for %s first",
					r.version, cmp.Or(earlier.by, earlier.pos.String()), cmp.Or(earlier.version, "the latest"))).Error())
			}
		}
		if len(deciding) > maxRoles {
			return nil, problem.New("the requirements lead to more than %d roles, which is the limit", maxRoles)
		}
		got, err := inParallel(fresh, func(r requirement) (*piece, error) { return first(in.obtain(r, in.pinsOf(r))) })
		if err != nil {
			return nil, err
		}
		pieces, required = append(pieces, got...), nil
		for i, p := range got {
			needed, err := roleDependencies(p.dir)
			if err == nil {
				err = adopt(needed, fresh[i], p.name)
			}
			if err != nil {
				return nil, fresh[i].fault(err)
			}
			required = append(required, needed...)
		}
	}
	return pieces, nil
}

// fetchRole downloads a role from the first server that has it: in the locked version, if any.
func (in *installer) fetchRole(r requirement, pin lockfile.Pin) ([]*piece, error) {
	servers, err := in.servers(r)
	if err != nil {
		return nil, err
	}
	for _, server := range servers {
		found, err := server.Role(in.ctx, r.from)
		if errors.Is(err, galaxy.ErrNotFound) {
			continue
		}
		if err == nil && pin.Version == "" {
			pin.Version, err = roleVersion(found, r.version)
		}
		if err != nil {
			return nil, err
		}
		pieces, err := in.gather(r, func(dir string) (string, error) {
			return in.download(server, found.Archive(pin.Version, pin.Commit), "", dir)
		})
		for _, p := range pieces {
			p.pin.Version = pin.Version
		}
		return pieces, err
	}
	return nil, problem.New("no Galaxy server has it").Fix("check its name, or give its src")
}

// roleVersion chooses by a version's or a branch's name, or by a range.
func roleVersion(found *galaxy.Role, wanted string) (string, error) {
	switch {
	case wanted == "" && len(found.Versions) == 0:
		return found.Branch, nil
	case isRange(wanted):
		span, err := parseRange(wanted)
		if err != nil {
			return "", err
		}
		if picked := span.pick(found.Versions); len(picked) > 0 {
			return picked[0], nil
		}
	case len(found.Versions) == 0 || wanted == found.Branch || wanted == "master" || slices.Contains(found.Versions, wanted):
		return wanted, nil
	}
	const shown = 10
	newest := slices.SortedFunc(slices.Values(found.Versions), func(a, b string) int { return compareVersions(b, a) })
	return "", problem.New("it has no version %s", cmp.Or(wanted, "that is released")).
		Fix("choose one of %s", strings.Join(newest[:min(len(newest), shown)], ", "))
}
