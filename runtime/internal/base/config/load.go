package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
)

// Sources are where [Load] looks.
type Sources struct {
	Dir    string // the current folder, absolute
	Getenv func(name string) string
	Flags  map[string]Flag // by the setting's name in drover.toml
	// Linked says that the program goes by one of Ansible's names.
	Linked bool
}

// A Flag is what the command line gave for a setting.
type Flag struct {
	Name   string // such as "--forks"
	Values []string
}

type loader struct {
	Sources
	s        *Settings
	ini      map[string]iniValue
	toml     map[string][]string
	known    map[string]bool // ansible.cfg's keys that the tables name
	problems []error
}

// Default returns the settings of a machine with no configuration and no
// environment.
func Default() *Settings {
	l := newLoader(Sources{Dir: "/", Getenv: func(string) string { return "" }})
	l.apply()
	return l.s
}

// Load reads the settings. Its error holds every bad or refused one.
func Load(from Sources) (*Settings, error) {
	l := newLoader(from)
	if err := l.readFiles(); err != nil {
		return nil, err
	}
	l.apply()
	l.readGalaxyServers()
	l.findProject()
	l.refuse()
	l.noteUnknown()
	if err := errors.Join(l.problems...); err != nil {
		return nil, err
	}
	return l.s.WithInstalled(), nil
}

func newLoader(from Sources) *loader {
	return &loader{Sources: from, s: &Settings{origins: map[string]string{}}, known: map[string]bool{}}
}

func (l *loader) warn(format string, args ...any) {
	l.s.Warnings = append(l.s.Warnings, fmt.Sprintf(format, args...))
}

func (l *loader) fail(origin, format string, args ...any) *problem.Problem {
	p := problem.At(problem.Pos{File: origin}, format, args...)
	l.problems = append(l.problems, p)
	return p
}

func (l *loader) readFiles() (err error) {
	l.s.AnsibleFile = l.find("ANSIBLE_CONFIG", "ansible.cfg", "~/.ansible.cfg", "/etc/ansible/ansible.cfg")
	if l.s.AnsibleFile != "" {
		if l.ini, err = readINI(l.s.AnsibleFile); err != nil {
			return err
		}
	}
	personal := filepath.Join(cmp.Or(l.Getenv("XDG_CONFIG_HOME"), "~/.config"), "drover/drover.toml")
	if l.s.File = l.find("DROVER_CONFIG", "drover.toml", personal); l.s.File != "" {
		l.toml, err = readTOML(l.s.File)
	}
	return err
}

func (l *loader) input(origin string, texts ...string) input {
	return input{texts: texts, dir: l.Dir, origin: origin, getenv: l.Getenv}
}

func iniKeys(list string) []string {
	keys := strings.Fields(list)
	for i, key := range keys {
		if !strings.Contains(key, ".") {
			keys[i] = "defaults." + key
		}
	}
	return keys
}

func envNames(list string) []string {
	names := strings.Fields(list)
	for i, name := range names {
		if !strings.HasPrefix(name, "DROVER_") {
			names[i] = "ANSIBLE_" + name
		}
	}
	return names
}

// strongest returns the value that wins among the files and the environment.
func (l *loader) strongest(name, ini, env string) (in input, found bool) {
	for _, key := range iniKeys(ini) {
		l.known[key] = true
		if v, ok := l.ini[key]; ok {
			in, found = l.input(v.pos.String(), unquote(v.text)), true
			in.dir = filepath.Dir(v.pos.File)
			if strings.Contains(v.text, " #") {
				l.warn(`%s: the "#" and what follows are part of the value of %s: to make them a comment, use ";"`, v.pos, describeKey(key))
			}
		}
	}
	if texts, ok := l.toml[name]; ok {
		in, found = l.input(l.s.File, texts...), true
		in.dir = filepath.Dir(l.s.File)
	}
	for _, variable := range envNames(env) {
		if v := l.Getenv(variable); v != "" {
			in, found = l.input("$"+variable, v), true
		}
	}
	return in, found
}

func (l *loader) apply() {
	for _, row := range l.s.table() {
		in, found := l.strongest(row.name, row.ini, row.env)
		if !found {
			initial := row.initial
			if l.Linked {
				initial = cmp.Or(linkedDefaults[row.name], initial)
			}
			in = l.input(FromDefault, strings.ReplaceAll(initial, "$ANSIBLE_HOME", l.s.Home))
		}
		flag, flagged := l.Flags[row.name]
		if !flagged || row.field.adds {
			l.set(row, in)
		}
		if flagged {
			in = l.input(flag.Name, flag.Values...)
			in.flag = true
			l.set(row, in)
		}
	}
	l.s.Strategy = l.s.StrategyFor(l.s.Strategy)
	if l.Getenv("NO_COLOR") != "" {
		l.s.NoColor, l.s.origins["nocolor"] = true, "$NO_COLOR"
	}
	if l.s.FactCache == "jsonfile" && l.s.FactCacheDir == "" {
		l.fail(l.s.Origin("fact_caching"), "the jsonfile fact cache has no folder").Fix("set fact_caching_connection")
	}
}

// StrategyFor returns the strategy that a name stands for. Mitogen's are Ansible's,
// over a faster transport, and one in ignore_plugins is linear.
func (s *Settings) StrategyFor(name string) string {
	if s.Ignores(name) {
		return "linear"
	}
	if plain, ok := strings.CutPrefix(ShortName(name), "mitogen_"); ok {
		return plain
	}
	return name
}

func (l *loader) set(row setting, in input) {
	l.s.origins[row.name] = in.origin
	if err := row.field.set(in); err != nil {
		p := l.fail(in.origin, "%s: %w", row.name, err)
		if strings.Contains(strings.Join(in.texts, ""), "#") {
			p.Fix(`in ansible.cfg a comment after a value starts with ";"`)
		}
	}
}

func (l *loader) refuse() {
	for _, r := range refusals() {
		in, found := l.strongest("", r.ini, r.env)
		if !found {
			continue
		}
		names := split(strings.Trim(strings.ToLower(in.texts[0]), "[]"), ",")
		for i, name := range names {
			names[i] = fqcn.Bare(name)
		}
		given := strings.Join(names, ",")
		if given == "" {
			continue
		}
		if b, ok := parseBool(given); ok {
			given = strconv.FormatBool(b)
		}
		if slices.Contains(r.accepted, given) {
			continue
		}
		// The value is not shown: some of these are passwords.
		p := l.fail(in.origin, "drover does not support %s, and ignoring it would change results", r.name(l, in))
		if len(r.accepted) > 0 {
			p.Fix("remove it or set it to %s, and %s", r.accepted[0], r.remedy)
		} else {
			p.Fix("remove it, and %s", r.remedy)
		}
	}
}

// name returns what in called the setting.
func (r refusal) name(l *loader, in input) string {
	for _, key := range iniKeys(r.ini) {
		if v, ok := l.ini[key]; ok && v.pos.String() == in.origin {
			return "this value of " + describeKey(key)
		}
	}
	return "this value"
}

// noteUnknown refuses drover.toml's unknown keys. Those of ansible.cfg belong to
// plugins, to other versions or to Python's side of Ansible, so only a likely
// slip of the finger earns a warning.
func (l *loader) noteUnknown() {
	for _, name := range slices.Sorted(maps.Keys(l.toml)) {
		if _, ok := l.s.origins[name]; !ok {
			l.fail(l.s.File, "there is no setting %q", name).
				Fix(`"drover config" lists them`).Suggest(name, maps.Keys(l.s.origins))
		}
	}
	keys := slices.SortedFunc(maps.Keys(l.ini), func(a, b string) int {
		return cmp.Or(cmp.Compare(l.ini[a].pos.Line, l.ini[b].pos.Line), cmp.Compare(a, b))
	})
	for _, key := range keys {
		if l.known[key] {
			continue
		}
		pos := l.ini[key].pos
		l.s.passedOver = append(l.s.passedOver, Entry{Name: describeKey(key), Origin: pos.String()})
		if meant := l.meant(key); meant != "" {
			l.warn("%s: %s has no effect: did you mean %s?", pos, describeKey(key), describeKey(meant))
		}
	}
}

// meant returns the known key of the same section that key is a slip for.
func (l *loader) meant(key string) string {
	section, name, _ := strings.Cut(key, ".")
	if strings.HasSuffix(name, "_plugins") { // a dozen of these differ by a few letters
		return ""
	}
	var names []string
	for known := range l.known {
		if other, ok := strings.CutPrefix(known, section+"."); ok {
			names = append(names, other)
		}
	}
	if near := problem.Nearest(name, slices.Values(names)); near != "" {
		return section + "." + near
	}
	return ""
}
