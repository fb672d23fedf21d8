package packages

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/glob"
)

// An rpmSystem is what is known of the target when the plan is made.
type rpmSystem struct {
	installed []rpm
	provided  []string       // what installed packages provide of the task's names
	available []rpm          // what the repositories have under the doubtful names
	files     map[string]rpm // the task's files, by path
}

func isRPMFile(spec string) bool {
	return strings.HasSuffix(spec, ".rpm") || strings.Contains(spec, "://")
}

func (s rpmSystem) isProvided(spec string) bool {
	return slices.ContainsFunc(s.provided, func(line string) bool { return provides(line, spec) })
}

// doubtful reports whether only the repositories can tell what spec means: it is provided
// and may be a real package's name too, or it may be another version of what is installed.
func (s rpmSystem) doubtful(spec string) bool {
	if glob.Is(spec) || strings.ContainsAny(spec, "/@<=>(") || len(named(s.installed, spec)) > 0 {
		return false
	}
	return s.isProvided(spec) || slices.ContainsFunc(s.installed, func(p rpm) bool {
		version, ok := strings.CutPrefix(spec, p.name+"-")
		return ok && version != "" && '0' <= version[0] && version[0] <= '9'
	})
}

// has reports whether spec is installed. A real package's name wins over what another provides.
func (s rpmSystem) has(spec string) bool {
	if file, ok := s.files[spec]; ok {
		spec = file.String()
	}
	return len(named(s.installed, spec)) > 0 || s.isProvided(spec) && len(named(s.available, spec)) == 0
}

// superseded reports whether spec names a version, and a newer one is installed.
func (s rpmSystem) superseded(spec string) bool {
	meant := slices.DeleteFunc(named(s.available, spec), func(p rpm) bool { return spec == p.name || spec == p.name+"."+p.arch })
	if file, ok := s.files[spec]; ok {
		meant = []rpm{file}
	}
	return len(meant) > 0 && !slices.ContainsFunc(meant, func(p rpm) bool {
		return !slices.ContainsFunc(s.installed, func(have rpm) bool {
			return have.name == p.name && (have.arch == p.arch || !strings.Contains(spec, "."+p.arch)) && have.compare(p.evr) > 0
		})
	})
}

// A dnfPlan has the operands of each of dnf's verbs, and remarks for the result.
type dnfPlan struct{ install, upgrade, remove, remarks []string }

// plan leaves groups, modules and patterns to dnf, which alone knows their members.
func (a *dnf) plan(specs []string, s rpmSystem) (p dnfPlan) {
	for _, spec := range specs {
		group, latest, have := strings.HasPrefix(spec, "@"), a.state == "latest", s.has(spec)
		file, isFile := s.files[spec]
		if isFile {
			p.remarks = append(p.remarks, "Installed "+spec)
		}
		switch {
		case a.state == "absent" && (have || group):
			p.remove = append(p.remove, spec)
		case a.state == "absent":
			p.remarks = append(p.remarks, "No match for argument: "+spec)
		case isFile && have, s.superseded(spec) && (!a.downgrade || a.updateOnly):
		case group && (!latest || !a.updateOnly), glob.Is(spec) && !a.updateOnly:
			p.install = append(p.install, spec)
			if latest && (group || have) {
				p.upgrade = append(p.upgrade, spec)
			}
		case have && (latest || a.updateOnly), group, isFile && a.updateOnly && s.has(file.name):
			p.upgrade = append(p.upgrade, spec)
		case a.updateOnly:
			p.remarks = append(p.remarks, "Packages providing "+spec+" not installed due to update_only specified")
		case !have:
			p.install = append(p.install, spec)
		}
	}
	return p
}

// readTable returns the packages that dnf's table of a transaction brings and takes
// away. It names no version that is upgraded from, so those come from installed.
func readTable(output string, installed []rpm) (coming, going []rpm) {
	table, _, ok := strings.Cut(output, "\nTransaction Summary")
	if !ok {
		return nil, nil
	}
	// A row with a long name goes on in lines that are indented further.
	var rows []string
	for line := range strings.SplitSeq(table, "\n") {
		if rest := strings.TrimSpace(line); strings.HasPrefix(line, "  ") && len(rows) > 0 && !strings.HasPrefix(rest, "replacing ") {
			rows[len(rows)-1] += line
		} else if rest != "" {
			rows = append(rows, line)
		}
	}
	heading := ""
	for _, row := range rows {
		f := strings.Fields(row)
		if row[0] != ' ' {
			heading = f[0]
			continue
		}
		if len(f) < 3 {
			continue
		}
		p := rpm{name: f[0], arch: f[1], evr: parseEVR(f[2])}
		switch verb := strings.TrimSuffix(heading, ":"); {
		case f[0] == "replacing":
			going = append(going, slices.DeleteFunc(named(installed, f[1]), func(old rpm) bool {
				return !slices.ContainsFunc(f[2:], func(word string) bool { return parseEVR(word) == old.evr })
			})...)
		case p.release == "": // a group or a module
		case verb == "Removing":
			going = append(going, p)
		case verb == "Installing":
			coming = append(coming, p)
		case verb == "Upgrading" || verb == "Downgrading":
			coming, going = append(coming, p), append(going, named(installed, p.name+"."+p.arch)...)
		}
	}
	return coming, going
}
