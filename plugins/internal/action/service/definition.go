package service

import (
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file reads a unit's files for a plan, of which systemd knows nothing.

const adminFolder = "/etc/systemd/system"

// runFolder is where a service keeps its sockets and its process id. Once a plan has started
// one, what is there is not known, so the units in it are not read.
const runFolder = "/run"

// unitFolders are in the order in which systemd searches them.
var unitFolders = []string{adminFolder, "/usr/local/lib/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system"}

// A definition has the values of a unit's settings, whatever their sections.
type definition map[string][]string

func (d definition) read(text string) definition {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		name, value, ok := strings.Cut(line, "=")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); ok && value == "" {
			delete(d, name)
		} else if ok {
			d[name] = append(d[name], value)
		}
	}
	return d
}

func (d definition) words(name string) []string { return strings.Fields(strings.Join(d[name], " ")) }

func (d definition) last(name string) string {
	if values := d[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// conditional reports whether systemd may pass over a start.
func (d definition) conditional() bool {
	for name := range d {
		if strings.HasPrefix(name, "Condition") || name == "ExecCondition" {
			return true
		}
	}
	return false
}

func (d definition) installable() bool { return len(d.links("")) > 0 }

// links returns the paths that enabling the unit id makes.
func (d definition) links(id string) (paths []string) {
	for _, kind := range [][2]string{{"WantedBy", ".wants/" + id}, {"RequiredBy", ".requires/" + id}, {"UpheldBy", ".upholds/" + id}, {"Alias", ""}} {
		for _, name := range d.words(kind[0]) {
			paths = append(paths, adminFolder+"/"+name+kind[1])
		}
	}
	return paths
}

// file returns what is-enabled will say of a unit with this definition, of which it says now.
func (d definition) file(now unitFile) unitFile {
	switch {
	case now.state == "enabled" || now.state == "masked": // links decide those
		return now
	case d.installable():
		return unitFile{state: "disabled", status: 1}
	case len(d["Also"]) > 0:
		return unitFile{state: "indirect"}
	}
	return unitFile{state: "static"}
}

func splitID(id string) (stem, kind string) {
	dot := strings.LastIndexByte(id, '.')
	return id[:max(dot, 0)], id[dot+1:]
}

// readPlanned returns the definition of a unit whose files a plan changes, and otherwise
// nil. A change that only systemd could make sense of is returned as odd.
func readPlanned(h *sdk.Host, id string) (d definition, odd string, err error) {
	names := []string{id}
	if prefix, _, instance := strings.Cut(id, "@"); instance {
		_, kind := splitID(id)
		names = append(names, prefix+"@."+kind)
	}
	planned, err := foresee.Planned(h, append([]string{runFolder + "/systemd/system"}, unitFolders...)...)
	planned = slices.DeleteFunc(planned, func(path string) bool {
		return !slices.Contains(names, files.Base(path)) && !slices.Contains(names, strings.TrimSuffix(files.Base(files.Dir(path)), ".d"))
	})
	if err != nil || len(planned) == 0 {
		return nil, "", err
	}
	for _, path := range planned {
		if folder := files.Base(files.Dir(path)); folder != "system" && !strings.HasSuffix(folder, ".d") || strings.HasPrefix(path, runFolder) {
			odd = path // such as a link that enables it
		}
	}
	var mains, dropIns []abi.Op
	for _, name := range names {
		for _, folder := range unitFolders {
			mains, dropIns = append(mains, &abi.Stat{Path: folder + "/" + name}), append(dropIns, &abi.List{Path: folder + "/" + name + ".d", Depth: 1})
		}
	}
	_ = h.Do(slices.Concat(mains, dropIns)...) // most of them are missing
	var paths []string
	for _, op := range mains {
		switch main := op.(*abi.Stat); {
		case len(paths) > 0, main.Entry.LinkTarget == "/dev/null" && !slices.Contains(planned, main.Path):
		case main.Entry.Kind == abi.File && main.Entry.Size > 0:
			paths = append(paths, main.Path)
		case main.Entry.Kind != abi.Absent && main.Err == nil:
			odd = main.Path
		}
	}
	if len(paths) == 0 {
		return definition{}, planned[0], nil
	}
	byName := map[string]string{}
	for _, op := range slices.Backward(dropIns) {
		list := op.(*abi.List)
		for _, e := range list.Entries {
			if strings.HasSuffix(e.Path, ".conf") {
				byName[e.Path] = files.Join(list.Path, e.Path)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		paths = append(paths, byName[name])
	}
	d = definition{}
	for _, path := range paths {
		text, err := files.Look(h, path)
		if err != nil {
			return nil, "", err
		}
		d.read(text.Data)
	}
	return d, odd, nil
}

// readPlanned changes the unit by what the plan does to its files.
func (f *future) readPlanned() error {
	d, odd, err := readPlanned(f.h, f.id)
	if err != nil {
		return err
	}
	_, kind := splitID(f.id)
	switch ownMask := f.notes[maskedNote+f.id] != "" && odd == adminFolder+"/"+f.id; {
	case d == nil, ownMask && len(d) == 0:
		return foresee.Reads(f.h, "/etc/init.d/"+strings.TrimSuffix(f.id, ".service"))
	case odd != "" && !ownMask:
		f.doubt(odd + ", which an earlier task changes")
	case strings.Contains(" "+f.u.property("FragmentPath")+" "+f.u.property("DropInPaths"), " "+runFolder+"/"):
		f.doubt("the files of " + f.id + " in " + runFolder)
	case kind == "service" && d["ExecStart"] == nil && d["ExecStop"] == nil, len(f.u.properties) == 0:
		f.doubt("whether systemd can load " + f.id)
	}
	f.planned, f.u.known, f.u.file = d, true, d.file(f.u.file)
	if f.u.properties.Set("LoadError", ""); !f.hidden {
		f.u.properties.Set("LoadState", "loaded")
	}
	return nil
}

// definition returns the unit's, as the plan leaves it.
func (f *future) definition() (definition, error) {
	if f.planned != nil {
		return f.planned, nil
	}
	cat := f.query("cat", "--", f.id)
	err := f.h.Do(cat)
	return definition{}.read(cat.Stdout), err
}
