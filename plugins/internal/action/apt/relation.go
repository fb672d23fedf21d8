package apt

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// A control is what a package says of itself and of others, as in deb-control(5).
type control struct {
	name, key, version                                 string
	anyArch                                            bool // packages of every architecture can use it
	depends, recommends, conflicts, replaces, provides []group
}

// A group is one item of a field such as Depends. Any of its relations will do.
type group struct {
	text string
	any  []relation
}

// A relation is a name, perhaps with an operator such as >= and a version.
type relation struct{ name, operator, version string }

func parseControl(stanza string, s system) control {
	stanza = strings.NewReplacer("\n ", " ", "\n\t", " ").Replace(stanza)
	name, arch := field(stanza, "Package"), field(stanza, "Architecture")
	groups := func(name string) []group { return parseGroups(field(stanza, name)) }
	return control{
		name: name, key: s.key(name + ":" + arch), version: field(stanza, "Version"),
		anyArch: arch == "all" || slices.Contains([]string{"foreign", "allowed"}, field(stanza, "Multi-Arch")),
		depends: append(groups("Depends"), groups("Pre-Depends")...), recommends: groups("Recommends"),
		conflicts: groups("Conflicts"), replaces: groups("Replaces"), provides: groups("Provides"),
	}
}

func parseGroups(text string) (groups []group) {
	for item := range strings.SplitSeq(text, ",") {
		g := group{text: strings.TrimSpace(item)}
		if g.text == "" {
			continue
		}
		for one := range strings.SplitSeq(item, "|") {
			name, bound, _ := strings.Cut(strings.Join(strings.Fields(one), ""), "(")
			name, _, _ = strings.Cut(name, ":")
			version := strings.TrimLeft(bound, "<=>")
			g.any = append(g.any, relation{name, bound[:len(bound)-len(version)], strings.TrimSuffix(version, ")")})
		}
		groups = append(groups, g)
	}
	return groups
}

// accepts takes "" for a provided name without a version, which meets no bound.
func (r relation) accepts(version string) bool {
	switch order := compareVersions(version, r.version); {
	case r.operator == "" || version == "":
		return r.operator == ""
	case order == 0:
		return r.operator != "<<" && r.operator != ">>"
	default:
		return order < 0 && r.operator[0] == '<' || order > 0 && r.operator[0] == '>'
	}
}

// answers reports whether c is, or provides, one of the packages that g names.
func (c control) answers(g group) bool {
	return slices.ContainsFunc(g.any, func(r relation) bool {
		return r.name == c.name && r.accepts(c.version) ||
			slices.ContainsFunc(c.provides, func(p group) bool { return p.any[0].name == r.name && r.accepts(p.any[0].version) })
	})
}

func (c control) answersAny(groups []group) bool { return slices.ContainsFunc(groups, c.answers) }

// serves reports whether c's architecture lets user depend on it.
func (c control) serves(user control) bool {
	return c.anyArch || c.key[len(c.name):] == user.key[len(user.name):]
}

// first returns the first of g's packages that apt can install, or "". A virtual
// one counts only if a single package provides it.
func (g group) first(offered offers, suffix map[string]string) string {
	for _, r := range g.any {
		name := r.name + suffix[r.name]
		if providers := offered[name].providers; len(providers) == 1 {
			name = providers[0]
		}
		if candidate := offered[name].candidate; candidate != "" && r.accepts(candidate) {
			return name
		}
	}
	return ""
}

// A world is a set of packages that are installed together.
type world []control

// with returns w once dpkg has installed arriving, and removed those that they take the place of.
func (w world) with(arriving []control) world {
	return append(slices.DeleteFunc(slices.Clone(w), func(old control) bool {
		return slices.ContainsFunc(arriving, func(c control) bool {
			return c.key == old.key || c.name != old.name && old.answersAny(c.replaces) && (old.answersAny(c.conflicts) || c.answersAny(old.conflicts))
		})
	}), arriving...)
}

// unmet returns those of user's groups that nothing in w answers.
func (w world) unmet(user control, groups []group) []group {
	return slices.DeleteFunc(slices.Clone(groups), func(g group) bool {
		return slices.ContainsFunc(w, func(c control) bool { return c.answers(g) && c.serves(user) })
	})
}

// fits refuses packages that conflict with others, or take away what others depend on.
// dpkg would notice the first only after the dependencies had come, and the second never.
func fits(arriving []control, before, after world) error {
	stays := func(c control) bool {
		return slices.ContainsFunc(after, func(o control) bool { return o.key == c.key && o.version == c.version })
	}
	leaving := slices.DeleteFunc(slices.Clone(before), stays)
	for _, other := range after {
		for _, c := range arriving {
			if c.name != other.name && (other.answersAny(c.conflicts) || c.answersAny(other.conflicts)) {
				return sdk.Errorf("%s: Conflicts with the installed package '%s'", c.key, other.key).Fix("remove that package first")
			}
		}
		if slices.ContainsFunc(arriving, func(c control) bool { return c.key == other.key }) {
			continue
		}
		for _, g := range other.depends {
			if slices.ContainsFunc(leaving, func(c control) bool { return c.answers(g) }) && len(after.unmet(other, []group{g})) > 0 {
				return sdk.Errorf("Breaks existing package '%s' dependency %s", other.key, g.text).Fix("give that package's new file in the same task, or remove it first")
			}
		}
	}
	return nil
}
