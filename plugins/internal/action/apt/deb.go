package apt

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// installFiles installs the packages in deb. dpkg does that, since apt-get would
// remove whatever is in their way.
func (a *apt) installFiles(h *sdk.Host, r *sdk.Result, s system) error {
	if a.state != "present" {
		return sdk.Errorf("deb only supports state=present").Fix("remove the package by its name")
	}
	setOutput(r, "", "")
	if !strings.Contains(a.deb, "://") {
		return a.installPaths(h, r, s, strings.Split(a.deb, ","))
	}
	return files.WithScratch(h, "", func(folder string) error {
		path := folder + "/download.deb"
		if _, err := web.Download(h, a.deb, path, true); err != nil {
			return err
		}
		return a.installPaths(h, r, s, []string{path})
	})
}

func (a *apt) installPaths(h *sdk.Host, r *sdk.Result, s system, given []string) error {
	var paths []string
	var arriving []control
	for _, path := range given {
		path = files.Operand(path)
		text, err := tool.Output(h, "Unable to install package "+web.Public(a.deb), tool.Scratch(tool.Command("dpkg-deb", "-f", path)))
		if err != nil {
			return err
		}
		c := parseControl(text, s)
		have, known := s.packages[c.key]
		switch order := compareVersions(c.version, have.version); {
		case !known || have.removed || order > 0 || order < 0 && (a.force || a.downgrade):
			paths, arriving = append(paths, path), append(arriving, c)
		case order < 0:
			return sdk.Errorf("A later version is already installed").Fix("set allow_downgrade")
		case !have.complete:
			r.Warn("%s has this version, but is only partly installed; finish it by its name, or with dpkg --configure", c.key)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if err := a.prepare(h, r, s, arriving); err != nil {
		return err
	}
	run, err := a.run(h, r, slices.Concat([]string{"dpkg"}, a.dpkgFlags(), tool.Flag(a.force, "--force-all"), []string{"-i"}, paths))
	if r.Changed = r.Changed || err == nil; h.Diff {
		diff, _ := r.At("diff").(abi.Dict)
		earlier, _ := diff.At("prepared").(string)
		r.Set("diff", abi.DictOf("prepared", strings.TrimSpace(earlier+"\n\n"+run.Stdout)))
	}
	return err
}

const listControls = `Package: ${Package}\nArchitecture: ${Architecture}\nVersion: ${Version}\nMulti-Arch: ${Multi-Arch}\n` +
	`Depends: ${Depends}\nPre-Depends: ${Pre-Depends}\nConflicts: ${Conflicts}\nProvides: ${Provides}\n\n`

// prepare refuses packages that do not fit the system, and installs what they need.
func (a *apt) prepare(h *sdk.Host, r *sdk.Result, s system, arriving []control) error {
	listing, err := tool.Output(h, "cannot list the Debian packages", tool.Query("dpkg-query", "-W", "-f", listControls))
	if err != nil {
		return err
	}
	var before world
	for stanza := range strings.SplitSeq(listing, "\n\n") {
		if c := parseControl(stanza, s); s.packages[c.key].version != "" && !s.packages[c.key].removed {
			before = append(before, c)
		}
	}
	after := before.with(arriving)
	if err := fits(arriving, before, after); err != nil && !a.force {
		return err
	}
	var needed []string
	for _, c := range arriving {
		groups := after.unmet(c, c.depends)
		required := len(groups)
		if a.recommends.Value {
			groups = append(groups, after.unmet(c, c.recommends)...)
		}
		choices, err := choose(h, s, c, groups)
		if err != nil {
			return err
		}
		for i, choice := range choices {
			if s.packages[s.key(choice)].complete { // too old, and the task does not ask to upgrade it
				choice = ""
			}
			if choice == "" && i < required && !a.force {
				return sdk.Errorf("Dependency is not satisfiable: %s needs %s", c.key, groups[i].text).Fix("upgrade that package first, or add the repository that has it")
			}
			needed = append(needed, tool.Flag(choice != "" && !slices.Contains(needed, choice), choice)...)
		}
	}
	if len(needed) == 0 {
		return nil
	}
	plain := *a
	plain.force, plain.autoremove, plain.onlyUpgrade, plain.release = false, false, false, ""
	if err := plain.transact(h, r, append(plain.installCommand("install"), needed...)); err != nil {
		return err
	}
	// One that was partly there keeps its mark, or the next autoremove could take it.
	return mark(h, "auto", slices.DeleteFunc(needed, func(name string) bool { p, known := s.packages[s.key(name)]; return known && !p.removed }))
}

// choose returns the package to install for each of c's groups, or "" if apt has none.
func choose(h *sdk.Host, s system, c control, groups []group) ([]string, error) {
	if len(groups) == 0 {
		return nil, nil
	}
	var names []string
	for _, g := range groups {
		for _, one := range g.any {
			names = append(names, one.name)
		}
	}
	suffix := map[string]string{}
	if _, arch, foreign := strings.Cut(c.key, ":"); foreign {
		// The status only says that some name is unknown, which the offers show too.
		show := tool.Scratch(tool.Command(append([]string{"apt-cache", "show", "--no-all-versions", "--"}, names...)...))
		if err := h.Do(show); err != nil {
			return nil, err
		}
		for stanza := range strings.SplitSeq(show.Stdout, "\n\n") {
			if other := parseControl(stanza, s); other.name != "" && !other.serves(c) {
				suffix[other.name], names = ":"+arch, append(names, other.name+":"+arch)
			}
		}
	}
	offered, err := offersOf(h, names, "")
	choices := make([]string, len(groups))
	for i, g := range groups {
		choices[i] = g.first(offered, suffix)
	}
	return choices, err
}
