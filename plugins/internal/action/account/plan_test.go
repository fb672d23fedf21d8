package account

import (
	"strings"
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

func given[T any](v T) sdk.Optional[T] { return sdk.Optional[T]{Value: v, Set: true} }

func show(steps []step, err error) string {
	if err != nil {
		return err.Error()
	}
	var shown []string
	for _, s := range steps {
		text := sdk.Quote(s.argv...)
		if s.argv == nil {
			text = sdk.Sprintf("%s[%d]=%s", s.cell.database, s.cell.column, s.cell.value)
		} else if s.stdin != "" {
			text += " <" + strings.TrimSpace(s.stdin)
		}
		shown = append(shown, text)
	}
	return strings.Join(shown, "; ")
}

func TestUserPlan(t *testing.T) {
	groups := []entry{{"ops", "x", "50"}, {"mail", "x", "8"}, {"web", "x", "33"}}
	nobody := person{groups: groups}
	ann := person{
		passwd: strings.Split("ann:x:1000:50:Ann:/home/ann:/bin/sh", ":"), shadow: strings.Split("ann:$6$old:1:0:99999:7:::", ":"),
		groups: groups, memberOf: []string{"mail"},
	}
	unreadable := ann
	unreadable.shadow = nil
	unshadowed := unreadable
	unshadowed.seesShadow = true
	for name, tc := range map[string]struct {
		user            user
		found           person
		shadow, busybox string
	}{
		"creates": {
			user{uid: given(7), group: given("50"), groups: given([]string{"web, 8"}), system: true, password: given("$6$new"), lock: given(true)}, nobody,
			"useradd -u 7 -g 50 -G web,mail -M -r ann; chpasswd -e <ann:!$6$new",
			"adduser -D -u 7 -G ops -H -S ann; addgroup ann web; addgroup ann mail; chpasswd -e <ann:!$6$new",
		},
		"leaves what is right": {
			user{group: given("ops"), groups: given([]string{"8"}), password: given("$6$old"), expires: given(-1.0), maxDays: given(99999), lock: given(false)}, ann, "", "",
		},
		"changes only what differs":     {user{comment: given("Ann"), shell: given("/bin/ash")}, ann, "usermod -s /bin/ash ann", "passwd[6]=/bin/ash"},
		"replaces groups":               {user{groups: given([]string{"web"})}, ann, "usermod -G web ann", "addgroup ann web; delgroup ann mail"},
		"appends groups":                {user{groups: given([]string{"web"}), append: true}, ann, "usermod -a -G web ann", "addgroup ann web"},
		"leaves all groups":             {user{groups: given([]string{""})}, ann, "usermod -G '' ann", "delgroup ann mail"},
		"writes a lock as a password":   {user{password: given("!!")}, ann, "usermod -p '!!' ann", "chpasswd -e <ann:!!"},
		"locks":                         {user{lock: given(true)}, ann, "usermod -L ann", "passwd -l ann"},
		"ages":                          {user{expires: given(86400.0 * 3), maxDays: given(-1)}, ann, "chage -M -1 -E 3 ann", "shadow[4]=; shadow[7]=3"},
		"removes":                       {user{state: "absent", remove: true}, ann, "userdel -r ann", "deluser --remove-home ann"},
		"has nothing to remove":         {user{state: "absent"}, nobody, "", ""},
		"misses a group":                {user{group: given("gone")}, ann, "Group gone does not exist", "Group gone does not exist"},
		"cannot compare a password":     {user{password: given("$6$new")}, unreadable, "cannot read the shadow entry of ann", "cannot read the shadow entry of ann"},
		"ages a user that shadow lacks": {user{expires: given(-1.0)}, unshadowed, "chage -E -1 ann", "shadow[7]="},
		"creates a local user": {
			user{local: true, uid: given(7), groups: given([]string{"web"})}, nobody,
			"luseradd -u 7 -M ann; usermod -a -G web ann", "adduser -D -u 7 -H ann; addgroup ann web",
		},
		"moves a home": {
			user{home: given("/srv/ann"), moveHome: true}, ann, "usermod -d /srv/ann -m ann",
			"moves of a home need shadow's programs, and the target has no useradd",
		},
	} {
		tc.user.name, tc.user.updatePassword = "ann", "always"
		for busybox, want := range map[bool]string{false: tc.shadow, true: tc.busybox} {
			tc.found.busybox = busybox
			if plan, err := tc.user.plan(tc.found, false); show(plan.steps, err) != want {
				t.Errorf("%s, busybox %v: got %q, want %q", name, busybox, show(plan.steps, err), want)
			}
		}
	}
}

func TestGroupPlan(t *testing.T) {
	ops := entry{"ops", "x", "50", ""}
	for _, tc := range []struct {
		group           group
		found           entry
		shadow, busybox string
	}{
		{group{state: "present", gid: given(50), system: true}, nil, "groupadd -g 50 -r ops", "addgroup -g 50 -S ops"},
		{group{state: "present", gid: given(50)}, ops, "", ""},
		{group{state: "present", gid: given(0)}, ops, "groupmod -g 0 ops", "group[2]=0"},
		{group{state: "absent"}, ops, "groupdel ops", "delgroup ops"},
		{group{state: "absent"}, nil, "", ""},
	} {
		tc.group.name = "ops"
		for busybox, want := range map[bool]string{false: tc.shadow, true: tc.busybox} {
			if got := show(tc.group.plan(tc.found, busybox)); got != want {
				t.Errorf("%+v, busybox %v: got %q, want %q", tc.group, busybox, got, want)
			}
		}
	}
}

func TestKeysPlan(t *testing.T) {
	const old = "# staff\nfrom=\"a b\",no-pty ssh-rsa ONE  it's \"me\nssh-rsa TWO\n"
	for name, tc := range map[string]struct {
		task authorizedKey
		want string
	}{
		"options in any order": {authorizedKey{state: "present", key: `no-pty,from="a b" ssh-rsa ONE it's "me`}, old},
		"adds at the end":      {authorizedKey{state: "present", key: "ssh-rsa NEW c"}, old + "ssh-rsa NEW c\n"},
		"as Windows saves it":  {authorizedKey{state: "present", key: "\ufeffssh-rsa NEW c\r\n"}, old + "ssh-rsa NEW c\n"},
		"drops options":        {authorizedKey{state: "present", key: "ssh-rsa ONE c"}, "# staff\nssh-rsa TWO\nssh-rsa ONE c\n"},
		"removes by key alone": {authorizedKey{state: "absent", key: "ssh-rsa ONE other"}, "# staff\nssh-rsa TWO\n"},
		"keeps only the named": {authorizedKey{state: "present", key: "ssh-rsa TWO", exclusive: true}, "ssh-rsa TWO\n"},
	} {
		keys, err := tc.task.wanted(tc.task.key)
		if got := tc.task.plan(files.Text{Data: old, Exists: true}, keys); err != nil || got.Data != tc.want {
			t.Errorf("%s: got %q, %v; want %q", name, got.Data, err, tc.want)
		}
	}
}

func TestLooksHashed(t *testing.T) {
	sha512 := "$6$rounds=9000$salt$" + strings.Repeat("a./9", 21) + "Zz"
	for password, want := range map[string]bool{
		"": true, "!": true, "*************": true, "abJnggxhB/yWI": true, sha512: true, "!" + sha512: true, "$2b$12$anyLength": true,
		"hunter2": false, "thirteen word": false, "$6$salt": false, sha512[:90]: false, sha512[:105] + "+": false, "a$b$c$d": false,
	} {
		if got := looksHashed(password); got != want {
			t.Errorf("%q: got %v", password, got)
		}
	}
}
