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

// planInstall needs offers only for latest, or if a wish is not satisfied.
func planInstall(wishes []wish, s system, offered offers, latest, onlyUpgrade bool) (installation, error) {
	var plan installation
	for _, w := range wishes {
		o, known := offered[s.key(w.name)]
		virtual := known && len(o.versions) == 0
		if virtual && w.relation == "" {
			w.name = cmp.Or(s.provider(w.name), w.name)
		}
		have := s.packages[s.key(w.name)]
		if have.complete && have.automatic {
			plan.keep = append(plan.keep, w.name)
		}
		switch version := o.best(w); {
		case s.satisfies(w) && (!latest || !virtual && (version == "" || compareVersions(version, have.version) <= 0)):
		case onlyUpgrade && !have.complete:
		case !known:
			return plan, sdk.Errorf("No package matching '%s' is available", w.name).Fix("check the name, or refresh the lists with update_cache")
		case w.relation == "":
			plan.install = append(plan.install, w.name)
		case version == "":
			return plan, sdk.Errorf("no available installation candidate for %s", w.text).Fix("choose among " + sdk.Sprintf("%v", o.versions))
		default:
			plan.install = append(plan.install, w.name+"="+version)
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
func planRemoval(wishes []wish, s system, purge bool) []string {
	var names []string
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
			if p, ok := s.packages[name]; ok && (!p.removed || purge) && w.accepts(p.version) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
