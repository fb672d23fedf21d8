package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type user struct {
	name, state                          string
	uid, uidMin, uidMax                  sdk.Optional[int]
	group, comment, home, shell          sdk.Optional[string]
	groups                               sdk.Optional[[]string]
	append, nonUnique, system            bool
	createHome, moveHome                 bool
	skeleton, umask, seuser              string
	force, remove, local                 bool
	password                             sdk.Optional[string]
	updatePassword                       string
	lock                                 sdk.Optional[bool]
	expires                              sdk.Optional[float64]
	minDays, maxDays, warnDays, inactive sdk.Optional[int]
	key                                  userKey
}

func (a *user) Declare(s *sdk.Spec) {
	s.Doc("Adds, changes or removes a user on Linux. What a task does not name stays as it is. " +
		"Without shadow's programs it uses BusyBox's, which are untried, and edits /etc/passwd and /etc/shadow for what they cannot change.")
	s.CheckMode()
	s.String(&a.name, "name", "The user.").Aliases("user").Required()
	s.String(&a.state, "state", "Whether it should exist.").Choices("absent", "present").Default("present")
	sdk.Opt(s.Int, &a.uid, "uid", "Its id.")
	sdk.Opt(s.Int, &a.uidMin, "uid_min", "The lowest id to pick for a new user. Not with BusyBox.")
	sdk.Opt(s.Int, &a.uidMax, "uid_max", "The highest id to pick for a new user. Not with BusyBox.")
	s.Bool(&a.nonUnique, "non_unique", "Allow an id that another user has. Not with BusyBox.")
	s.Bool(&a.system, "system", "Make a new user a system account.")
	sdk.Opt(s.String, &a.group, "group", "Its primary group, by name or id.")
	sdk.Opt(s.Strings, &a.groups, "groups", "Its other groups. It leaves those that are not listed.")
	s.Bool(&a.append, "append", "Join the listed groups without leaving any.")
	sdk.Opt(s.String, &a.comment, "comment", "Its description.")
	sdk.Opt(s.Path, &a.shell, "shell", "Its login shell.")
	sdk.Opt(s.Path, &a.home, "home", "Its home folder.")
	s.Bool(&a.createHome, "create_home", "Make the home folder if it is missing.").Aliases("createhome").Default(true)
	s.Bool(&a.moveHome, "move_home", "When home changes, move the old folder there. Not with BusyBox.")
	s.Path(&a.skeleton, "skeleton", "The folder that a new home is copied from, if not /etc/skel.")
	s.String(&a.umask, "umask", "The umask for a new home. Not with BusyBox.")
	s.String(&a.seuser, "seuser", "The SELinux user of a new account. Untried, and not with BusyBox.")
	s.Bool(&a.force, "force", "Remove the user even while it is logged in. With generate_ssh_key and no passphrase, replace a key that exists.")
	s.Bool(&a.remove, "remove", "Remove the home folder and the mail along with the user.")
	s.Bool(&a.local, "local", localDoc)
	sdk.Opt(s.String, &a.password, "password", "The hash of its password, as the password_hash filter makes it.").NoLog()
	s.String(&a.updatePassword, "update_password", "Whether an existing user's password is set too.").Choices("always", "on_create").Default("always")
	sdk.Opt(s.Bool, &a.lock, "password_lock", "Lock or unlock the password. Keys still let the user in.")
	sdk.Opt(s.Float, &a.expires, "expires", "When the account ends, in seconds since 1970. A negative number means never.")
	sdk.Opt(s.Int, &a.minDays, "password_expire_min", "Days before a new password may be changed.")
	sdk.Opt(s.Int, &a.maxDays, "password_expire_max", "Days after which it must be.")
	sdk.Opt(s.Int, &a.warnDays, "password_expire_warn", "Days of warning before that.")
	sdk.Opt(s.Int, &a.inactive, "password_expire_account_disable", "Days after that until the account is disabled.")
	a.key.declare(s)
	const foreign = "Has no effect: it is for macOS, BSD or Solaris."
	s.Bool(new(bool), "hidden", foreign)
	for _, name := range words("login_class", "authorization", "profile", "role") {
		s.String(new(string), name, foreign)
	}
	s.Returns("name", "The user.")
	s.Returns("uid", "Its id.")
	s.Returns("group", "The id of its primary group.")
	s.Returns("groups", "The argument, joined by commas.")
	s.Returns("comment", "Its description.")
	s.Returns("home", "Its home folder.")
	s.Returns("shell", "Its login shell.")
}

// A person is what the target knows of a user.
type person struct {
	passwd, shadow entry
	groups         []entry  // those that the task names, and the user's namesake
	memberOf       []string // only if the task has groups
	hasHome        bool
	busybox        bool
	libuser        bool // the task is local, and libuser's programs are there
	seesShadow     bool // so a missing entry there is really missing
	key            foundKey
}

// observeUser takes a name, a home, a key's file, "groups" or nothing, and groups to find.
const observeUser = dialect + `passwd=$(lookup passwd "$1")
say passwd "$passwd"
[ -z "$only_etc" ] || ! command -v luserdel >/dev/null || say libuser yes
say shadow "$(lookup shadow "$1")"
[ ! -r /etc/shadow ] || say readable yes
home=${passwd%:*}
home=${2:-${home##*:}}
[ -e "$home" ] && say home yes
case $3 in '' | /*) key=$3 ;; *) key=$home/$3 ;; esac
say key "$key"
if [ -e "$key" ] || [ -e "${key:+$key.pub}" ]; then
	say taken yes
	[ ! -e "$key" ] || say fingerprint "$(ssh-keygen -l -f "$key" </dev/null 2>/dev/null)"
	say public "$(cat "$key.pub" 2>/dev/null)"
fi
[ -z "$4" ] || say member "$(lookup group | name=$1 awk -F: 'index("," $4 ",", "," ENVIRON["name"] ",") { print $1 }')"
shift 4
only_etc= # a local user may be in any group
for group; do say group "$(lookup group "$group")"; done`

func (a *user) observe(h *sdk.Host) (person, error) {
	if h.Plan {
		return a.foresee(h)
	}
	return a.ask(h, a.home.Value, a.key.path())
}

// ask returns the user as the target has it now.
func (a *user) ask(h *sdk.Host, home, key string) (person, error) {
	args := words(a.name, home, key, strings.Join(tool.Flag(a.groups.Set, "groups"), ""), cmp.Or(a.group.Value, a.name))
	found, err := ask(h, scope(a.local)+observeUser, append(args, a.groupNames()...)...)
	p := person{
		passwd: found.named("passwd", a.name), shadow: found.named("shadow", a.name),
		memberOf: found["member"], hasHome: found.has("home"), busybox: found.has("busybox"), libuser: found.has("libuser"), seesShadow: found.has("readable"),
		key: foundKey{found.text("key"), found.has("taken"), found.text("fingerprint"), found.text("public")},
	}
	for _, line := range found["group"] {
		p.groups = append(p.groups, strings.Split(line, ":"))
	}
	return p, err
}

// groupNames returns the groups asked for. An item may itself be a list with commas.
func (a *user) groupNames() []string {
	var names []string
	for name := range strings.SplitSeq(strings.Join(a.groups.Value, ","), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (a *user) check() error {
	if a.local && (a.umask != "" || a.uidMin.Set || a.uidMax.Set || a.seuser != "") {
		return notLocal("'umask', 'uid_min', 'uid_max' and 'seuser'")
	}
	if a.state == "absent" {
		return nil
	}
	return cmp.Or(checkName("name", a.name), checkField("password", a.password.Value), checkField("comment", a.comment.Value),
		checkField("home", a.home.Value), checkField("shell", a.shell.Value), tool.OneLine("ssh_key_passphrase", a.key.passphrase))
}

func (a *user) Run(h *sdk.Host, r *sdk.Result) error {
	if err := a.check(); err != nil {
		return err
	}
	if !looksHashed(a.password.Value) {
		r.Warn("the password of %s does not look like a hash, so no one can log in with it: pass it through password_hash", a.name)
	}
	if a.append && !a.groups.Set {
		r.Warn("'append' is set, but no 'groups' are specified. Use 'groups' to name those to join")
	}
	r.Set("name", a.name)
	r.Set("state", a.state)
	if checkName("name", a.name) != nil {
		return nil // it is to be absent, and no user can have that name
	}
	p, err := a.observe(h)
	if err != nil {
		return err
	}
	existed := p.passwd != nil
	plan, err := a.plan(p, h.Check)
	if err != nil {
		return err
	}
	if h.Diff && len(plan.steps) > 0 {
		r.Diff("user "+a.name, plan.before, plan.after)
	}
	if plan.warning != "" {
		r.Warn("%s", plan.warning)
	}
	if len(plan.steps) > 0 && !h.Check { // its result tells of the user as it is
		if p, err = a.apply(h, r, plan.steps); err != nil {
			return err
		}
	}
	r.Changed = len(plan.steps) > 0
	if a.state == "absent" && existed {
		r.Set("force", a.force)
		r.Set("remove", a.remove)
	}
	if a.state == "absent" || p.passwd == nil {
		return nil
	}
	a.report(r, p, existed)
	return a.furnish(h, r, p)
}

// apply returns the user as it is afterwards.
func (a *user) apply(h *sdk.Host, r *sdk.Result, steps []step) (person, error) {
	if !a.nonUnique && slices.ContainsFunc(steps, func(s step) bool { return s.cell.database == "passwd" && s.cell.column == idColumn }) {
		if err := checkID(h, "passwd", "UID", a.uid.Value, a.name); err != nil {
			return person{}, err
		}
	}
	status, err := apply(h, r, steps)
	if status != 0 {
		r.Set("rc", status)
	}
	if err != nil || a.state == "absent" {
		return person{}, err
	}
	return a.observe(h)
}

func (a *user) report(r *sdk.Result, p person, existed bool) {
	if existed {
		r.Set("append", a.append)
		r.Set("move_home", a.moveHome)
	} else {
		r.Set("system", a.system)
		r.Set("create_home", a.createHome)
	}
	if a.password.Set {
		r.Set("password", "NOT_LOGGING_PASSWORD")
	}
	r.Dict = append(r.Dict, abi.DictOf("uid", p.passwd.number(idColumn), "group", p.passwd.number(gidColumn),
		"comment", p.passwd.at(commentColumn), "home", p.passwd.at(homeColumn), "shell", p.passwd.at(shellColumn))...)
	if a.groups.Set {
		r.Set("groups", strings.Join(a.groups.Value, ","))
	}
}

// looksHashed accepts crypt(5)'s formats, and the usual ways to write "no password".
func looksHashed(password string) bool {
	const alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	fields := strings.Split(strings.TrimLeft(password, "!"), "$")
	digest := fields[len(fields)-1]
	switch {
	case len(fields) == 1 && strings.Trim(digest, "*") == "":
		return true
	case strings.Trim(digest, alphabet) != "":
		return false
	case len(fields) == 1:
		return len(digest) == 13 // DES
	case fields[0] != "" || len(fields) < 4:
		return false
	}
	length, known := map[string]int{"1": 22, "5": 43, "6": 86, "y": 43}[fields[1]]
	return !known || len(digest) == length
}
