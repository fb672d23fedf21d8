package apt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/glob"
	"github.com/drover-run/drover/sdk"
)

// A wish is one of a task's names.
type wish struct {
	text              string // as given
	name              string
	relation, version string // "=" or ">=", or neither
}

func parseWish(text string) (wish, error) {
	w := wish{text: text, name: text}
	if name, version, ok := strings.Cut(text, "="); ok {
		w.name, w.relation, w.version = name, "=", version
		if name, ok := strings.CutSuffix(name, ">"); ok {
			w.name, w.relation = name, ">="
		}
	}
	if w.name == "" || strings.Contains(w.version, "=") || strings.ContainsAny(w.name, "<>") {
		return w, sdk.Errorf("invalid package spec: %s", text).Fix("write name, name=version or name>=version")
	}
	return w, nil
}

func (w wish) accepts(version string) bool {
	switch w.relation {
	case "=":
		return glob.Match(w.version, version)
	case ">=":
		return compareVersions(version, w.version) >= 0
	}
	return true
}

// wantsNewest reports whether a newer version can undo w. One with a wildcard means the newest that fits.
func (w wish) wantsNewest(latest bool) bool {
	if w.relation == "=" {
		return glob.Is(w.version)
	}
	return latest
}

func (s system) satisfies(w wish) bool {
	p := s.packages[s.key(w.name)]
	return p.complete && w.accepts(p.version)
}

// provider returns an installed package that provides a virtual one, or "".
func (s system) provider(virtual string) (found string) {
	for name, p := range s.packages {
		for provided := range strings.SplitSeq(p.provides, ", ") {
			if provided, _, _ = strings.Cut(provided, " "); provided == virtual && p.complete && (found == "" || name < found) {
				found = name
			}
		}
	}
	return found
}

// An installation is what it takes to grant some wishes.
type installation struct {
	install []string // for apt-get install
	keep    []string // came as dependencies, and are now wanted for themselves
}

// planInstall needs offers only if a wish wants the newest version, or is not satisfied.
func planInstall(wishes []wish, s system, offered offers, latest, onlyUpgrade bool) (installation, error) {
	var plan installation
	for _, w := range wishes {
		if have := s.packages[s.key(w.name)]; have.automatic && !have.removed {
			plan.keep = append(plan.keep, w.name)
		}
		o, known := offered[s.key(w.name)]
		virtual := known && len(o.versions) == 0
		if virtual && w.relation == "" {
			w.name = cmp.Or(s.provider(w.name), w.name)
			o = offered[w.name]
		}
		have := s.packages[s.key(w.name)]
		switch version := o.best(w); {
		case s.satisfies(w) && (!w.wantsNewest(latest) || version == "" || version == have.version):
		case onlyUpgrade && !have.complete:
		case !known:
			return plan, sdk.Errorf("No package matching '%s' is available", w.name).Fix("check the name, or refresh the lists with update_cache")
		case version != "":
			plan.install = append(plan.install, w.name+"="+version)
		case virtual && len(o.providers) > 0:
			plan.install = append(plan.install, w.text)
		case virtual:
			return plan, sdk.Errorf("No package matching '%s' is available", w.name).Fix("check the name, or add the repository that has it")
		default:
			return plan, sdk.Errorf("no available installation candidate for %s", w.text).Fix("choose among " + sdk.Sprintf("%v", o.versions))
		}
	}
	return plan, nil
}

// best returns the version that w should get, or "". An exact version beats apt's
// own preference; a least version does not.
func (o offer) best(w wish) (best string) {
	if w.relation != "=" {
		o.versions = []string{o.candidate}
	}
	for _, version := range o.versions {
		if w.accepts(version) && (best == "" || compareVersions(version, best) > 0) {
			best = version
		}
	}
	return best
}

// planRemoval returns the packages that wishes name, and that are there to remove.
// Those that are only partly installed take a purge.
func planRemoval(wishes []wish, s system, purge bool) (names, unfinished []string) {
	for _, w := range wishes {
		candidates := []string{s.key(w.name)}
		if glob.Is(w.name) {
			candidates = nil
			for name := range s.packages {
				if strings.Contains(name, ":") == strings.Contains(s.key(w.name), ":") && glob.Match(s.key(w.name), name) {
					candidates = append(candidates, name)
				}
			}
		}
		for _, name := range candidates {
			switch p, ok := s.packages[name]; {
			case !ok || !w.accepts(p.version):
			case p.complete || purge:
				names = append(names, name)
			case !p.removed:
				unfinished = append(unfinished, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), unfinished
}
