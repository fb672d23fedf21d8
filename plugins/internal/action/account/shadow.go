package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk/abi"
)

// This file has models of shadow's programs, as far as this package's steps use them.

// A program is the model of one.
type program struct {
	valued string // the letters of its options that take a value
	run    func(l *ledger, c call) error
}

var programs = map[string]program{
	"groupadd": {"gK", (*ledger).groupadd},
	"groupmod": {"g", (*ledger).groupmod},
	"groupdel": {"", (*ledger).groupdel},
	"useradd":  {"ugcdsGkKZ", (*ledger).useradd},
	"usermod":  {"ugcdsGp", (*ledger).usermod},
	"userdel":  {"", (*ledger).userdel},
	"chage":    {"mMWIE", (*ledger).chage},
	"chpasswd": {"", (*ledger).chpasswd},
	"mkdir":    {"", (*ledger).mkdir},
}

// A call is a step, as its program reads it.
type call struct {
	step
	name    string
	options map[byte]string
}

func (c call) has(option byte) bool {
	_, ok := c.options[option]
	return ok
}

func (p program) take(l *ledger, s step) error {
	c := call{s, s.account(), map[byte]string{}}
	for args := s.argv[1:]; len(args) > 1; args = args[1:] {
		letter, value := args[0][1], ""
		if strings.IndexByte(p.valued, letter) >= 0 {
			args, value = args[1:], args[1]
		}
		if c.options[letter] = value; letter == 'K' {
			name, setting, _ := strings.Cut(value, "=")
			l.settings[name] = setting
		}
	}
	return p.run(l, c)
}

// givenID returns the id after an option. The program refuses one that is in use, unless it has -o.
func (l *ledger) givenID(t table, c call, option byte) string {
	id := c.options[option]
	if holders := t.holding(idColumn, id); len(holders) > 0 && !c.has('o') {
		l.lose("whether " + c.argv[0] + " accepts the id " + id + ", which " + holders[0].at(nameColumn) + " has")
	}
	return id
}

func (l *ledger) groupadd(c call) error {
	gid := l.givenID(l.groups, c, 'g')
	if gid == "" {
		gid = l.freeID(l.groups, "GID", c.has('r'), "")
	}
	l.setGroup(c.name, entry{c.name, "x", gid, ""})
	return nil
}

func (l *ledger) groupmod(c call) error {
	old, gid := l.groups[c.name], l.givenID(l.groups, c, 'g')
	for _, u := range l.users.holding(gidColumn, old.at(idColumn)) {
		l.setUser(u.at(nameColumn), u.with(gidColumn, gid))
	}
	l.setGroup(c.name, old.with(idColumn, gid))
	return nil
}

func (l *ledger) groupdel(c call) error {
	if users := l.users.holding(gidColumn, l.groups[c.name].at(idColumn)); len(users) > 0 && !c.has('f') {
		l.lose("whether groupdel removes " + c.name + ", which is the primary group of " + users[0].at(nameColumn))
	}
	l.setGroup(c.name, nil)
	return nil
}

var passwdOptions = map[byte]int{'u': idColumn, 'g': gidColumn, 'c': commentColumn, 'd': homeColumn, 's': shellColumn}

// set returns e with the value of each option that has a column.
func (c call) set(e entry, columns map[byte]int) entry {
	for option, column := range columns {
		if c.has(option) {
			e = e.with(column, c.options[option])
		}
	}
	return e
}

func (l *ledger) useradd(c call) error {
	if len(l.settings) == 0 || l.defaults["HOME"] == "" || l.defaults["EXPIRE"]+l.defaults["GROUPS"] != "" {
		l.lose("the defaults of useradd")
	}
	system := c.has('r')
	u := c.set(entry{c.name, "x", "", l.defaults["GROUP"], "", l.defaults["HOME"] + "/" + c.name, l.defaults["SHELL"]}, passwdOptions)
	if l.givenID(l.users, c, 'u') == "" {
		u[idColumn] = l.freeID(l.users, "UID", system, "")
	}
	if !c.has('g') && !c.has('N') && l.settings.on("USERGROUPS_ENAB") {
		if u[gidColumn] = ""; u[idColumn] != "" {
			u[gidColumn] = l.freeID(l.groups, "GID", system, u[idColumn])
		}
		l.setGroup(c.name, entry{c.name, "x", u[gidColumn], ""})
	}
	l.setUser(c.name, u)
	l.join(c)
	shadow := entry{c.name, "!", "", "", "", "", "", "", ""}
	if !system {
		for i, days := range words(l.settings["PASS_MIN_DAYS"], l.settings["PASS_MAX_DAYS"], l.settings["PASS_WARN_AGE"], l.defaults["INACTIVE"]) {
			shadow[3+i] = strings.TrimPrefix(days, unset)
		}
	}
	l.setShadow(c.name, shadow)
	if l.defaults["CREATE_MAIL_SPOOL"] == "yes" {
		l.touchMail(c.name)
	}
	if c.has('m') {
		home := newHome{u[homeColumn], cmp.Or(c.options['k'], l.defaults["SKEL"]), l.owner(u), l.settings.homeMode()}
		ops, err := home.ops(l.h)
		if l.implied = append(l.implied, ops...); err != nil {
			return err
		}
	}
	return foresee.Reads(l.h, "/etc/default/useradd")
}

// owner returns what gives a path to u. It has names in place of the ids that are not known.
func (l *ledger) owner(u entry) abi.Attrs {
	return abi.Attrs{Owner: cmp.Or(u.at(idColumn), u.at(nameColumn)), Group: cmp.Or(u.at(gidColumn), u.at(nameColumn))}
}

func (l *ledger) touchMail(name string) {
	l.news.Touches = append(l.news.Touches, files.Join(cmp.Or(l.settings["MAIL_DIR"], "/var/mail"), name))
}

// join makes the user a member of the groups after -G, and without -a of no others.
func (l *ledger) join(c call) {
	wanted := strings.Split(c.options['G'], ",")
	for _, name := range wanted {
		if name != "" && l.groups[name] == nil {
			l.lose("the group " + name + ", which a directory service keeps")
		}
	}
	for _, g := range l.groups.entries() {
		members := g.members()
		switch at, wants := slices.Index(members, c.name), slices.Contains(wanted, g.at(nameColumn)); {
		case at < 0 && wants:
			members = append(members, c.name)
		case at >= 0 && !wants && !c.has('a') && c.argv[0] != "useradd":
			members = slices.Delete(members, at, at+1)
		default:
			continue
		}
		l.setGroup(g.at(nameColumn), g.with(membersColumn, strings.Join(members, ",")))
	}
}

func (l *ledger) usermod(c call) error {
	old := l.users[c.name]
	u := c.set(old, passwdOptions)
	l.givenID(l.users, c, 'u')
	l.setUser(c.name, u)
	if c.has('G') {
		l.join(c)
	}
	switch hash := l.shadows[c.name].at(hashColumn); {
	case c.has('p'):
		l.setHash(c.name, c.options['p'])
	case c.has('L'):
		l.setHash(c.name, "!"+hash)
	case c.has('U') && hash != "!":
		l.setHash(c.name, strings.TrimPrefix(hash, "!"))
	}
	if c.has('u') {
		l.touchMail(c.name)
	}
	if c.has('m') {
		return l.moveHome(old, u)
	} else if c.has('u') || c.has('g') {
		return l.giveHome(old, u)
	}
	return nil
}

func (l *ledger) setHash(name, hash string) {
	if l.shadows[name] == nil {
		l.lose("where the password of " + name + " is kept, since /etc/shadow lacks it")
	}
	l.setShadow(name, l.shadows[name].with(nameColumn, name).with(hashColumn, hash))
}

func (l *ledger) chpasswd(c call) error {
	hash := strings.TrimSuffix(strings.TrimPrefix(c.stdin, c.name+":"), "\n")
	if !looksHashed(hash) {
		l.news.Unsure = cmp.Or(l.news.Unsure, "whether chpasswd accepts a password that is no hash")
	}
	l.setHash(c.name, hash)
	return nil
}

func (l *ledger) chage(c call) error {
	for option, days := range c.options {
		c.options[option] = strings.TrimPrefix(days, unset)
	}
	l.setHash(c.name, l.shadows[c.name].at(hashColumn))
	l.setShadow(c.name, c.set(l.shadows[c.name], map[byte]int{'m': 3, 'M': 4, 'W': 5, 'I': 6, 'E': 7}))
	return nil
}

func (l *ledger) userdel(c call) error {
	u := l.users[c.name]
	l.setUser(c.name, nil)
	l.setShadow(c.name, nil)
	l.join(c)
	if g := l.groups[c.name]; g != nil && l.settings.on("USERGROUPS_ENAB") && g.at(idColumn) == u.at(gidColumn) && len(g.members()) == 0 &&
		(c.has('f') || len(l.users.holding(gidColumn, g.at(idColumn))) == 0) {
		l.setGroup(c.name, nil)
	}
	if !c.has('r') {
		return nil
	}
	l.touchMail(c.name)
	return l.removeHome(u, c.has('f'))
}

func (l *ledger) mkdir(c call) error {
	l.implied = append(l.implied, &abi.Mkdir{Path: c.name})
	return nil
}
