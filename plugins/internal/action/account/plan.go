package account

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A userPlan is what it takes to give an account its state.
type userPlan struct {
	steps         []step
	before, after abi.Dict // for a diff
	warning       string
}

func (p *userPlan) note(name string, before, after any) {
	p.before.Set(name, before)
	p.after.Set(name, after)
}

func (p *userPlan) add(steps ...step) { p.steps = append(p.steps, steps...) }

// A setting is a column that a task can ask for.
type setting struct {
	argument      string
	column        int
	flag, busybox string // of useradd and usermod, or chage; and of BusyBox's adduser
	want          sdk.Optional[string]
}

// unset is how chage writes an empty column of shadow.
const unset = "-1"

func text(n sdk.Optional[int]) sdk.Optional[string] {
	return sdk.Optional[string]{Value: strconv.Itoa(max(n.Value, -1)), Set: n.Set}
}

// plan decides. In check mode a new user's groups may be missing, since an earlier
// task would have made them.
func (a *user) plan(p person, check bool) (userPlan, error) {
	var plan userPlan
	switch {
	case a.state == "absent" && p.passwd == nil:
		return plan, nil
	case a.state == "absent":
		plan.note("state", "present", "absent")
		switch {
		case p.busybox:
			plan.add(run(words("deluser"), tool.Flag(a.remove, "--remove-home"), words(a.name)))
		case p.libuser:
			plan.add(run(words("luserdel"), tool.Flag(a.remove, "-r"), words(a.name)))
		default:
			plan.add(run(words("userdel"), tool.Flag(a.force && !a.local, "-f"), tool.Flag(a.remove, "-r"), words(a.name)))
		}
		return plan, nil
	case p.busybox && p.passwd == nil && (a.uidMin.Set || a.uidMax.Set || a.umask != ""):
		return plan, needsShadow("uid_min, uid_max and umask")
	case p.busybox && p.passwd != nil && a.moveHome && a.home.Set && a.home.Value != p.passwd.at(homeColumn):
		return plan, needsShadow("moves of a home")
	case p.passwd == nil:
		plan.note("state", "absent", "present")
	}
	for _, name := range append(tool.Flag(a.group.Set, a.group.Value), a.groupNames()...) {
		if p.group(name) != nil {
			continue
		}
		if !check || p.passwd != nil {
			return plan, sdk.Errorf("Group %s does not exist", name).Fix("add it first, with the group action")
		}
		p.groups = append(p.groups, entry{name, "", name})
	}
	a.planAccount(p, &plan)
	err := a.planShadow(p, &plan)
	return plan, err
}

// group finds a group by id or name.
func (p person) group(key string) entry {
	for _, g := range p.groups {
		if g.at(idColumn) == key || g.at(nameColumn) == key {
			return g
		}
	}
	return nil
}

// differing returns the settings that old lacks, and notes them. An empty column
// of an entry that exists stands for blank.
func (p *userPlan) differing(old entry, blank string, settings ...setting) []setting {
	return slices.DeleteFunc(settings, func(s setting) bool {
		if !s.want.Set || old != nil && cmp.Or(old.at(s.column), blank) == s.want.Value {
			return true
		}
		p.note(s.argument, old.at(s.column), s.want.Value)
		return false
	})
}

func flags(settings []setting) (argv []string) {
	for _, s := range settings {
		argv = append(argv, s.flag, s.want.Value)
	}
	return argv
}

func (a *user) planAccount(p person, plan *userPlan) {
	changes := plan.differing(p.passwd, "",
		setting{"uid", idColumn, "-u", "-u", text(a.uid)},
		setting{"group", gidColumn, "-g", "-G", sdk.Optional[string]{Value: p.group(a.group.Value).at(idColumn), Set: a.group.Set}},
		setting{"comment", commentColumn, "-c", "-g", a.comment},
		setting{"home", homeColumn, "-d", "-h", a.home},
		setting{"shell", shellColumn, "-s", "-s", a.shell})
	join, stay, leave := a.membership(p)
	regroup := len(join)+len(leave) > 0
	if regroup {
		plan.note("groups", strings.Join(p.memberOf, ","), strings.Join(slices.Concat(stay, join), ","))
	}
	if p.passwd == nil && a.createHome && strings.Count(a.home.Value, "/") > 1 {
		plan.add(run(words("mkdir", "-p", "--", files.Dir(a.home.Value))))
	}
	if p.busybox {
		plan.add(a.busyboxSteps(p, changes, join, leave)...)
		return
	}
	has := func(column int) bool {
		return slices.ContainsFunc(changes, func(s setting) bool { return s.column == column })
	}
	argv := slices.Concat(flags(changes), tool.Flag(a.nonUnique && has(idColumn), "-o"))
	if a.local && p.passwd == nil {
		plan.add(a.libuserSteps(p, changes, join)...)
		return
	}
	switch {
	case regroup && a.append && p.passwd != nil:
		argv = append(argv, "-a", "-G", strings.Join(join, ","))
	case regroup:
		slices.Sort(stay) // a plan does not know in which order the target will list them
		argv = append(argv, "-G", strings.Join(slices.Concat(stay, join), ","))
	}
	switch {
	case p.passwd == nil:
		plan.add(run(words("useradd"), argv, a.creationFlags(p), words(a.name)))
	case len(argv) > 0:
		plan.add(run(words("usermod"), argv, tool.Flag(a.moveHome && has(homeColumn), "-m"), words(a.name)))
	}
}

func (a *user) creationFlags(p person) []string {
	home := words("-M")
	if a.createHome {
		home = slices.Concat(words("-m"), tool.Flag(a.skeleton != "", "-k", a.skeleton), tool.Flag(a.umask != "", "-K", "UMASK="+a.umask))
	}
	// useradd fails rather than make a group whose name is taken.
	namesake := !a.group.Set && p.group(a.name) != nil
	return slices.Concat(tool.Flag(namesake, "-N"), home, tool.Flag(a.system, "-r"), tool.Flag(a.seuser != "", "-Z", a.seuser),
		option(a.uidMin, "-K", "UID_MIN="), option(a.uidMax, "-K", "UID_MAX="))
}

// libuserSteps add a user whose name a directory service may have too. From then
// on it is in /etc, where shadow's programs can change it.
func (a *user) libuserSteps(p person, changes []setting, join []string) []step {
	home := words("-M")
	if a.createHome {
		home = tool.Flag(a.skeleton != "", "-k", a.skeleton)
	}
	namesake := !a.group.Set && p.group(a.name) != nil
	steps := []step{run(words("luseradd"), flags(changes), tool.Flag(namesake, "-n"), home, tool.Flag(a.system, "-r"), words(a.name))}
	if len(join) > 0 {
		steps = append(steps, run(words("usermod", "-a", "-G", strings.Join(join, ","), a.name)))
	}
	return steps
}

// membership sorts groups by what the user must do about them.
func (a *user) membership(p person) (join, stay, leave []string) {
	var current, wanted []string
	if p.passwd != nil && a.groups.Set {
		current = p.memberOf
	}
	for _, key := range a.groupNames() {
		name := p.group(key).at(nameColumn)
		if !slices.Contains(wanted, name) && !slices.Contains(current, name) {
			join = append(join, name)
		}
		wanted = append(wanted, name)
	}
	for _, name := range current {
		if a.append || slices.Contains(wanted, name) {
			stay = append(stay, name)
		} else {
			leave = append(leave, name)
		}
	}
	return join, stay, leave
}

func (a *user) busyboxSteps(p person, changes []setting, join, leave []string) []step {
	var steps []step
	argv := words("adduser", "-D")
	for _, s := range changes {
		switch {
		case p.passwd != nil:
			steps = append(steps, step{cell: cell{"passwd", a.name, s.column, s.want.Value}})
		case s.column == gidColumn: // adduser takes no id
			argv = append(argv, s.busybox, p.group(s.want.Value).at(nameColumn))
		default:
			argv = append(argv, s.busybox, s.want.Value)
		}
	}
	if p.passwd == nil {
		steps = append(steps, run(argv, tool.Flag(!a.group.Set && p.group(a.name) != nil, "-G", a.name), tool.Flag(!a.createHome, "-H"),
			tool.Flag(a.skeleton != "", "-k", a.skeleton), tool.Flag(a.system, "-S"), words(a.name)))
	}
	for _, name := range join {
		steps = append(steps, run(words("addgroup", a.name, name)))
	}
	for _, name := range leave {
		steps = append(steps, run(words("delgroup", a.name, name)))
	}
	return steps
}

func (a *user) planShadow(p person, plan *userPlan) error {
	const secondsInDay = 24 * 60 * 60
	expires := sdk.Optional[int]{Value: -1, Set: a.expires.Set}
	if a.expires.Value >= 0 {
		expires.Value = int(a.expires.Value / secondsInDay)
	}
	ages := []setting{
		{argument: "password_expire_min", column: 3, flag: "-m", want: text(a.minDays)},
		{argument: "password_expire_max", column: 4, flag: "-M", want: text(a.maxDays)},
		{argument: "password_expire_warn", column: 5, flag: "-W", want: text(a.warnDays)},
	}
	if p.passwd != nil && p.shadow == nil && p.seesShadow && (a.minDays.Set || a.maxDays.Set || a.warnDays.Set) {
		ages, plan.warning = nil, "the password of "+a.name+" is given no ages, since it has no entry in /etc/shadow"
	}
	changes := plan.differing(p.shadow, unset, append(ages,
		setting{argument: "password_expire_account_disable", column: 6, flag: "-I", want: text(a.inactive)},
		setting{argument: "expires", column: 7, flag: "-E", want: text(expires)})...)
	if p.passwd != nil && p.shadow == nil && !p.seesShadow && (len(changes) > 0 || a.lock.Set || a.setsPassword(p)) {
		return sdk.Errorf("cannot read the shadow entry of %s", a.name).Fix("use become")
	}
	a.planPassword(p, plan)
	if !p.busybox && len(changes) > 0 {
		plan.add(run(words("chage"), flags(changes), words(a.name)))
		return nil
	}
	for _, s := range changes {
		plan.add(step{cell: cell{"shadow", a.name, s.column, strings.TrimPrefix(s.want.Value, unset)}})
	}
	return nil
}

func (a *user) setsPassword(p person) bool {
	return a.password.Set && (p.passwd == nil || a.updatePassword == "always")
}

// setPassword gives a hash to chpasswd on its input, where no other user sees it. From
// shadow 4.19, chpasswd refuses whatever it does not know for a hash. So usermod writes a
// mere lock, which is no secret, and anything else that is refused goes into the file.
func (a *user) setPassword(p person, hash string) step {
	if !p.busybox && strings.Trim(hash, "!*") == "" {
		return run(words("usermod", "-p", hash, a.name))
	}
	return step{
		argv: words("chpasswd", "-e"), stdin: a.name + ":" + hash + "\n", refusal: "invalid password hash",
		instead: []step{run(words("usermod", "-p", "!", a.name)), {cell: cell{"shadow", a.name, hashColumn, hash}}}, // the first sets the date
	}
}

// planPassword sets, locks or unlocks the password. A lock is a ! before the hash.
func (a *user) planPassword(p person, plan *userPlan) {
	old, hash := p.shadow.at(hashColumn), a.password.Value
	if p.shadow == nil {
		old = p.passwd.at(hashColumn)
	}
	locked := strings.HasPrefix(old, "!")
	switch {
	case a.setsPassword(p) && (p.passwd == nil || strings.TrimLeft(old, "!") != strings.TrimLeft(hash, "!")):
		if a.lock.Value {
			hash = "!" + hash
		}
		plan.note("password", "(old)", "(new)")
		plan.add(a.setPassword(p, hash))
	case p.passwd != nil && a.lock.Set && a.lock.Value != locked:
		plan.note("password_lock", locked, a.lock.Value)
		program, flag := "usermod", "-U"
		if a.lock.Value {
			flag = "-L"
		}
		if p.busybox {
			program, flag = "passwd", strings.ToLower(flag)
		} else if p.libuser { // its lock is !!, of which usermod would remove half
			program = "lusermod"
		}
		// usermod declines to unlock an account that would be left with no password; BusyBox does not.
		if !p.busybox || old != "!" {
			plan.add(run(words(program, flag, a.name)))
		}
	}
}
