package account

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A ledger is all the accounts of a machine as a plan leaves them. The models of
// shadow's programs change it, and it passes what they changed on to the plan.
type ledger struct {
	books
	h        *sdk.Host
	changed  books
	settings settings          // of login.defs
	defaults map[string]string // of useradd -D
	listed   bool              // every account is here, so a free id can be found
	news     abi.Foresee
	implied  []abi.Op
}

// accountFiles are what shadow's programs rewrite.
var accountFiles = words("/etc/passwd", "/etc/passwd-", "/etc/shadow", "/etc/shadow-", "/etc/group", "/etc/group-", "/etc/gshadow", "/etc/gshadow-",
	"/etc/subuid", "/etc/subuid-", "/etc/subgid", "/etc/subgid-", "/var/log/lastlog", "/var/log/faillog")

// listAccounts takes the account that is to change, which a directory service may not list.
const listAccounts = `say passwd "$(lookup passwd; lookup passwd "$1")"
say group "$(lookup group; lookup group "$1")"
say shadow "$(lookup shadow "$1")"
say default "$(useradd -D)"`

func openLedger(h *sdk.Host, steps []step) (*ledger, error) {
	found, err := ask(h, listAccounts, steps[len(steps)-1].account())
	if err != nil {
		return nil, err
	}
	l := &ledger{h: h, changed: books{table{}, table{}, table{}}, defaults: map[string]string{}}
	if l.books, err = recall(h); err != nil {
		return nil, err
	}
	for tag, t := range map[string]table{"passwd": l.users, "group": l.groups, "shadow": l.shadows} {
		for _, line := range found[tag] {
			if e := entry(strings.Split(line, ":")); !t.has(e[nameColumn]) {
				t[e[nameColumn]] = e
			}
		}
	}
	for _, line := range found["default"] {
		name, value, _ := strings.Cut(line, "=")
		l.defaults[name] = value
	}
	if l.settings, err = readSettings(h); err != nil {
		return nil, err
	}
	sources, err := files.Look(h, "/etc/nsswitch.conf")
	l.listed = onlyFiles(sources) && len(l.settings) > 0
	return l, err
}

// account returns the user or group that a step is about.
func (s step) account() string {
	switch name, _, _ := strings.Cut(s.stdin, ":"); {
	case s.argv == nil:
		return s.cell.name
	case name != "":
		return name
	}
	return s.argv[len(s.argv)-1]
}

// onlyFiles reports whether nsswitch.conf names no source that may hide accounts from a listing.
func onlyFiles(sources files.Text) bool {
	for _, line := range sources.Lines() {
		line, _, _ = strings.Cut(line, "#")
		database, rest, _ := strings.Cut(line, ":")
		if database = strings.TrimSpace(database); database != "passwd" && database != "group" {
			continue
		}
		for _, source := range strings.Fields(rest) {
			if source[0] != '[' && !slices.Contains(words("files", "compat", "systemd"), source) {
				return false
			}
		}
	}
	return true
}

// settings are those of login.defs.
type settings map[string]string

func readSettings(h *sdk.Host) (settings, error) {
	text, err := files.Look(h, "/etc/login.defs")
	s := settings{}
	for _, line := range text.Lines() {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0][0] != '#' {
			s[fields[0]] = strings.Trim(fields[1], `"`)
		}
	}
	return s, err
}

// number reads a setting as C does, for which a leading 0 means octal.
func (s settings) number(name string, otherwise int) int {
	if n, err := strconv.ParseInt(s[name], 0, 64); err == nil {
		return int(n)
	}
	return otherwise
}

func (s settings) on(name string) bool { return strings.EqualFold(s[name], "yes") }

func (s settings) homeMode() int { return s.number("HOME_MODE", 0o777&^s.number("UMASK", 0o22)) }

func (l *ledger) setUser(name string, e entry)   { l.users[name], l.changed.users[name] = e, e }
func (l *ledger) setGroup(name string, e entry)  { l.groups[name], l.changed.groups[name] = e, e }
func (l *ledger) setShadow(name string, e entry) { l.shadows[name], l.changed.shadows[name] = e, e }

// with returns a copy of e that has value in a column.
func (e entry) with(column int, value string) entry {
	e = append(slices.Clone(e), make(entry, max(0, column+1-len(e)))...)
	e[column] = value
	return e
}

// holding returns the entries that have value, which is not empty, in a column.
func (t table) holding(column int, value string) []entry {
	return slices.DeleteFunc(t.entries(), func(e entry) bool { return value == "" || e.at(column) != value })
}

// lose names what the ledger cannot tell of a program. This task and all later ones
// on accounts are then known only at apply.
func (l *ledger) lose(why string) {
	l.news.Unsure = cmp.Or(l.news.Unsure, why)
	l.news.Note.Set(lostNote, l.news.Unsure)
}

// freeID returns the id that shadow's programs pick in t, whose kind is UID or GID, or ""
// if that is not known. They take preferred if they can. Otherwise they go on above the
// highest in use, or for a system account below the lowest, and then fill the gaps.
func (l *ledger) freeID(t table, kind string, system bool, preferred string) string {
	used := map[int]bool{}
	for _, e := range t.entries() {
		if e.at(idColumn) == "" {
			return ""
		}
		used[e.number(idColumn)] = true
	}
	first, last, step := l.settings.number(kind+"_MIN", 1000), l.settings.number(kind+"_MAX", 60000), 1
	lowest, highest := first, last
	if system {
		first, last, step = l.settings.number("SYS_"+kind+"_MAX", first-1), l.settings.number("SYS_"+kind+"_MIN", 101), -1
		lowest, highest = 1, first
	}
	if !l.listed {
		return ""
	} else if id, err := strconv.Atoi(preferred); err == nil && lowest <= id && id <= highest && !used[id] {
		return preferred
	}
	inRange := func(id int) bool { return (id-first)*step >= 0 && (last-id)*step >= 0 }
	next := first
	for id := range used {
		if inRange(id) && (id-next)*step >= 0 {
			next = id + step
		}
	}
	if !inRange(next) {
		for next = first; used[next]; {
			next += step
		}
	}
	if !inRange(next) {
		l.lose("whether any " + kind + " is free")
		return ""
	}
	return strconv.Itoa(next)
}

// tell gives the plan what has changed.
func (l *ledger) tell() error {
	tables := l.changed.byNote()
	for _, prefix := range words(groupNote, userNote, shadowNote) {
		for _, name := range slices.Sorted(maps.Keys(tables[prefix])) {
			l.news.Note.Set(prefix+name, strings.Join(tables[prefix][name], ":"))
		}
	}
	l.news.Touches = append(l.news.Touches, accountFiles...)
	return foresee.Tell(l.h, l.news, l.implied...)
}
