package service

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// The notes on a unit are named by one of these and the unit's id. Their texts are yes,
// no or unknown.
const (
	runningNote = "service/running/"
	enabledNote = "service/enabled/"
	maskedNote  = "service/masked/"

	yes, no, unknown = "yes", "no", "unknown"
)

// A future is a unit as the earlier tasks of a plan leave it. Outside a plan it is nil.
type future struct {
	*systemd
	h       *sdk.Host
	u       *unit
	id      string
	notes   foresee.Notes
	planned definition // nil if the plan changes none of the unit's files
	hidden  bool       // the target has it masked, so that systemd tells nothing else of it
	defined bool       // it has more than a mask
	news    abi.Foresee
}

// unitID returns a name with its ending.
func unitID(name string) string {
	kinds := []string{"service", "socket", "timer", "path", "target", "mount", "automount", "swap", "slice", "scope", "device"}
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && slices.Contains(kinds, name[dot+1:]) {
		return name
	}
	return name + ".service"
}

// foresee changes u from what the target has now to what the plan leaves.
func (a *systemd) foresee(h *sdk.Host, u *unit) (f *future, err error) {
	switch {
	case !h.Plan:
		return nil, nil
	case a.scope != "system" && !u.known:
		return nil, foresee.Unsure(h, "the files of a user's units, which a plan does not follow")
	case a.scope != "system":
		return nil, nil
	}
	f = &future{systemd: a, h: h, u: u, id: cmp.Or(u.property("Id"), unitID(a.unit)), hidden: u.property("LoadState") == "masked"}
	if f.notes, err = foresee.Recall(h, "service/"); err != nil {
		return nil, err
	}
	if err := f.readPlanned(); err != nil {
		return nil, err
	}
	if f.defined = u.known; !f.defined && f.notes[enabledNote+f.id] != "" {
		f.doubt("whether an earlier task gives a unit the name " + a.unit)
	}
	f.layNotes()
	return f, f.tell()
}

func (f *future) doubt(why string) { f.news.Unsure = cmp.Or(f.news.Unsure, why) }

func (f *future) note(kind, id, text string) {
	f.notes[kind+id] = text
	f.news.Note.Set(kind+id, text)
}

func (f *future) tell() error {
	news := f.news
	f.news = abi.Foresee{}
	return foresee.Tell(f.h, news)
}

// layNotes changes the unit by what earlier programs would have done.
func (f *future) layNotes() {
	running, enabled, masked := f.notes[runningNote+f.id], f.notes[enabledNote+f.id], f.notes[maskedNote+f.id]
	if running+enabled+masked != "" || f.planned != nil {
		f.news.Unknown = []string{"status"}
	}
	switch {
	case running == unknown && f.state != "":
		f.doubt("whether " + f.id + " runs after an earlier task")
	case running == yes || running == no:
		f.u.properties.Set("ActiveState", either(running == yes, "active", "inactive"))
	}
	if masked != "" {
		f.u.properties.Set("LoadState", either(masked == yes, "masked", "loaded"))
	}
	switch alias := f.id != unitID(f.unit); {
	case masked == yes:
		f.u.file, f.u.known = unitFile{state: "masked", status: 1}, true
		f.u.properties.Set("LoadError", "")
	case masked == no && f.hidden:
		f.u.file = unitFile{state: "disabled", status: 1}
		f.u.properties.Set("LoadError", "")
		if f.enabled.Set || f.state != "" {
			f.doubt("what " + f.id + " is once it is unmasked")
		}
	case enabled == unknown && f.enabled.Set, alias && enabled != "":
		f.doubt("whether " + f.unit + " is enabled after an earlier task")
	case f.hidden:
	case enabled == yes:
		f.u.file = unitFile{state: "enabled", linked: true}
	case enabled == no:
		f.u.file = unitFile{state: "disabled", status: 1}
	}
}

// foretell tells the plan what a verb, which it has recorded, would do. It fails where systemctl would.
func (f *future) foretell(verb string) error {
	if f == nil {
		return nil
	}
	switch masked := f.u.property("LoadState") == "masked"; {
	case verb == "mask" || verb == "unmask":
		return cmp.Or(f.mask(verb == "mask"), f.tell())
	case masked && (verb == "start" || verb == "restart" || verb == "enable" && !f.force):
		return sdk.Errorf("Unable to %s service %s: the unit is masked", verb, f.unit).Fix("set masked: false")
	case masked && verb != "stop":
		f.doubt("whether systemctl agrees to " + verb + " " + f.id + ", which is masked")
	case !f.defined && !f.u.script.exists:
		f.doubt("whether systemctl agrees to " + verb + " " + f.id + ", which has no file")
	}
	d, err := f.definition()
	if err != nil {
		return err
	}
	if verb != "enable" && verb != "disable" {
		f.news.Touches = append(f.news.Touches, runFolder)
	}
	switch verb {
	case "enable", "disable":
		f.enable(d, verb == "enable")
	case "start", "restart":
		err = f.start(d, verb == "restart")
	case "stop":
		f.note(runningNote, f.id, either(f.noBlock, unknown, no))
		err = f.spread(false, f.related(d, stoppedWith...))
	}
	return cmp.Or(err, f.tell())
}

func (f *future) mask(on bool) error {
	link := abi.Stat{Path: files.Join(adminFolder, f.id)}
	if err := f.h.Do(&link); err != nil {
		return err
	}
	if on && link.Entry.Kind == abi.File {
		f.doubt("whether systemctl agrees to mask " + f.id + ", whose file is in " + adminFolder)
	} else if f.id != unitID(f.unit) {
		f.doubt("what systemctl makes of the alias " + f.unit)
	}
	f.note(maskedNote, f.id, either(on, yes, no))
	if on {
		f.layNotes()
		return foresee.Tell(f.h, abi.Foresee{}, &abi.Link{Path: link.Path, Target: "/dev/null"})
	}
	// The task has seen only the mask, so the rest is asked again.
	file := f.isEnabled()
	if err := f.h.Do(file); err != nil {
		return err
	}
	f.u.file = parseUnitFile(file)
	if f.planned != nil {
		f.u.file = f.planned.file(f.u.file)
	}
	if f.layNotes(); link.Entry.LinkTarget != "/dev/null" {
		return nil
	}
	return foresee.Tell(f.h, abi.Foresee{}, &abi.Remove{Path: link.Path})
}

func (f *future) enable(d definition, on bool) {
	state := f.u.file.state
	switch plain := (state == "enabled" || state == "disabled") && f.id == unitID(f.unit); {
	case state == "static": // nothing happens to it
	case plain && (d.installable() || f.u.script.exists):
		f.note(enabledNote, f.id, either(on, yes, no))
	default:
		f.note(enabledNote, f.id, unknown)
	}
	for _, other := range slices.Concat(d.words("Also"), d.words("Alias")) {
		f.note(enabledNote, other, unknown)
	}
	f.news.Touches = append(f.news.Touches, d.links(f.id)...)
	if f.u.script.exists {
		f.news.Touches = append(f.news.Touches, runlevelFolders...)
	}
}

// The properties that name the units which start with one, and those which stop with it.
var (
	startedWith = []string{"Requires", "Wants", "BindsTo", "Upholds", "Triggers"}
	stoppedWith = []string{"RequiredBy", "BoundBy", "ConsistsOf", "PropagatesStopTo"}
)

func (f *future) start(d definition, again bool) error {
	after := yes
	switch oneshot := d.last("Type") == "oneshot" && !slices.Contains([]string{"1", "yes", "true", "on"}, d.last("RemainAfterExit")); {
	case f.planned != nil && f.u.property("Type") != "" && (f.u.property("Type") == "oneshot") != (d.last("Type") == "oneshot"):
		after = unknown // it depends on whether systemd has read the file again
	case f.noBlock && oneshot, !again && d.conditional():
		after = unknown
	case oneshot:
		after = no
	}
	f.note(runningNote, f.id, after)
	// systemd does not know yet what a planned unit needs, so it cannot name this one when those stop.
	for _, needed := range slices.Concat(d.words("Requires"), d.words("BindsTo"), d.words("PartOf")) {
		f.note(dependentsNote, needed, f.notes[dependentsNote+needed]+" "+f.id)
	}
	started := f.related(d, startedWith...)
	if stem, kind := splitID(f.id); kind == "timer" || kind == "socket" || kind == "path" {
		started = append(started, cmp.Or(d.last("Unit"), d.last("Service"), stem+".service"))
	}
	return cmp.Or(f.spread(true, started), f.spread(false, f.related(d, "Conflicts", "ConflictedBy")))
}

// dependentsNote, with a unit's id, lists the units that the plan starts and that stop with that one.
const dependentsNote = "service/dependents/"

// related returns the units that the unit's properties name.
func (f *future) related(d definition, properties ...string) (ids []string) {
	for _, property := range properties {
		ids = slices.Concat(ids, strings.Fields(f.u.property(property)), d.words(property))
	}
	if slices.Equal(properties, stoppedWith) {
		ids = append(ids, strings.Fields(f.notes[dependentsNote+f.id])...)
	}
	return ids
}

// spread notes that units may start or stop, and so may those that this takes along.
func (f *future) spread(starting bool, ids []string) error {
	properties, seen := stoppedWith, map[string]bool{f.id: true}
	if starting {
		properties = startedWith
	}
	for len(ids) > 0 {
		var asked []string
		var shows []abi.Op
		for _, id := range ids {
			if !seen[id] {
				seen[id], asked = true, append(asked, id)
				shows = append(shows, f.query("show", "--property", "Id,ActiveState,"+strings.Join(properties, ","), "--", id))
			}
		}
		if err := f.h.Do(shows...); err != nil {
			return err
		}
		ids = nil
		for i, show := range shows {
			other := unit{properties: parseProperties(show.(*abi.Exec).Stdout)}
			id := cmp.Or(other.property("Id"), asked[i])
			if cmp.Or(f.notes[runningNote+id], either(other.property("ActiveState") == "active", yes, no)) == either(starting, yes, no) {
				continue
			}
			f.note(runningNote, id, unknown)
			planned, _, err := readPlanned(f.h, id)
			if err != nil {
				return err
			}
			for _, property := range properties {
				ids = slices.Concat(ids, strings.Fields(other.property(property)), planned.words(property))
			}
			if !starting {
				ids = append(ids, strings.Fields(f.notes[dependentsNote+id])...)
			}
		}
	}
	return nil
}
