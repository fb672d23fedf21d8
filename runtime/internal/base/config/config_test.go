package config

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
)

type files = map[string]string

// load reads settings in a new folder, which is also the home, and which "$DIR"
// stands for in env.
func load(t *testing.T, with files, env map[string]string, flags map[string]Flag) (s *Settings, dir string, err error) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range with {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s, err = Load(Sources{Dir: dir, Flags: flags, Getenv: func(name string) string {
		if name == "HOME" {
			return dir
		}
		return strings.ReplaceAll(env[name], "$DIR", dir)
	}})
	return s, dir, err
}

func TestPrecedence(t *testing.T) {
	s, dir, err := load(t, files{
		"ansible.cfg": "[defaults]\nforks=1\ntimeout=1\nremote_user=cfg\nremote_port=1\nvault_identity_list=a@x\n[ssh_connection]\nretries=2\n[connection]\nretries=1\n[tags]\nskip=x\n",
		"drover.toml": "forks=2\ntimeout=2\nremote_user='toml'\nroles_path=['a', '~/b']\n[grants.x]\ntarget=['read']\n",
	}, map[string]string{"ANSIBLE_FORKS": "3", "ANSIBLE_TIMEOUT": "3"}, map[string]Flag{
		"forks": {"--forks", []string{"auto"}}, "vault_identity_list": {"--vault-id", []string{"b@y"}},
		"tags": {"--tags", []string{"a, b", "c"}}, "inventory": {"--inventory", []string{"h1,h2"}},
		"skip_tags": {"--skip-tags", []string{"y"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name      string
		got, want any
		origin    string
	}{
		{"forks", s.Forks, Auto, "--forks"},
		{"timeout", s.Timeout, 3 * time.Second, "$ANSIBLE_TIMEOUT"},
		{"remote_user", s.RemoteUser, "toml", dir + "/drover.toml"},
		{"remote_port", s.Port, 1, dir + "/ansible.cfg:5"},
		{"ssh_retries", s.SSHRetries, 2, dir + "/ansible.cfg:8"},
		{"become_user", s.BecomeUser, "root", FromDefault},
		{"roles_path", s.RolesPath, []string{dir + "/a", dir + "/b"}, dir + "/drover.toml"},
		{"collections_path", s.CollectionsPath[0], dir + "/.ansible/collections", FromDefault},
		{"vault_identity_list", s.VaultIDs, []string{"a@x", "b@y"}, "--vault-id"},
		{"tags", s.Tags, []string{"a", "b", "c"}, "--tags"},
		{"skip_tags", s.SkipTags, []string{"x", "y"}, "--skip-tags"},
		{"inventory", s.Inventory, []string{"h1,h2"}, "--inventory"},
	} {
		if !reflect.DeepEqual(tc.got, tc.want) || s.Origin(tc.name) != tc.origin {
			t.Errorf("%s = %v from %s, want %v from %s", tc.name, tc.got, s.Origin(tc.name), tc.want, tc.origin)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	user := func(name string) string { return "[defaults]\nremote_user=" + name + "\nroles_path=roles" }
	all := files{"named/ansible.cfg": user("named"), "ansible.cfg": user("here"), ".ansible.cfg": user("home")}
	for _, tc := range []struct {
		with               files
		named, user, roles string
	}{
		{all, "$DIR/named/ansible.cfg", "named", "/named/roles"},
		{all, "named", "named", "/named/roles"},
		{all, "", "here", "/roles"},
		{all, "absent.cfg", "here", "/roles"},
		{files{".ansible.cfg": user("home")}, "", "home", "/roles"},
	} {
		s, dir, err := load(t, tc.with, map[string]string{"ANSIBLE_CONFIG": tc.named}, nil)
		if err != nil || s.RemoteUser != tc.user || s.RolesPath[0] != dir+tc.roles {
			t.Errorf("ANSIBLE_CONFIG=%s: got %+v, %v; want the file of %s", tc.named, s, err, tc.user)
		}
	}
}

func TestFolderThatAnyoneCanWrite(t *testing.T) {
	_, dir, _ := load(t, files{"ansible.cfg": "[defaults]\nforks=9", "drover.toml": "forks=9"}, nil, nil)
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	s, err := Load(Sources{Dir: dir, Getenv: func(string) string { return "" }})
	if err != nil || s.Forks == 9 || len(s.Warnings) != 2 {
		t.Errorf("got %+v, %v; want both files passed over, with a warning each", s, err)
	}
}

func TestAsPeopleWriteIt(t *testing.T) {
	const clean = "[defaults]\nforks = 7\nhost_key_checking = false\n[ssh_connection]\nssh_args = -o A=b#c\n"
	for name, text := range map[string]string{
		"clean":    clean,
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":      "\ufeff" + clean,
		"UTF-16":   "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"case":     "[Defaults]\nForks=7\nHOST_KEY_CHECKING=No\n[SSH_connection]\nssh_args=-o A=b#c",
		"comments": "# a\n; b\n\n[defaults] ; c\nforks: 7 ; d\n  # e\nhost_key_checking = 'off'\n[ssh_connection]\nssh_args = \"-o A=b#c\"",
		"indented": "[defaults]\n  forks = 7\n  host_key_checking = 0\n[ssh_connection]\n\tssh_args =\n\t\t-o A=b#c",
		"DEFAULT":  "[DEFAULT]\nforks=7\n[defaults]\nhost_key_checking=false\n[ssh_connection]\nssh_args=-o A=b#c",
	} {
		s, _, err := load(t, files{"ansible.cfg": text}, nil, nil)
		if err != nil || s.Forks != 7 || s.HostKeyChecking || s.SSHArgs != "-o A=b#c" {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}

func TestTypicalProject(t *testing.T) {
	s, _, err := load(t, files{"ansible.cfg": `[defaults]
nocows = 1
force_valid_group_names = ignore
hash_behaviour = replace
enable_task_debugger = no
remote_tmp = /tmp/.ansible
callback_whitelist = profile_tasks
callbacks_enabled = ansible.posix.profile_tasks, timer
stdout_callback = community.general.yaml
strategy = mitogen_free
vars_plugins_enabled = ansible.builtin.host_group_vars
host_key_cheking = no
remote_user = deploy # for now
[ssh_connection]
pipelining = True
control_path = %(directory)s/%%h-%%r
[galaxy_server.hub]
token = s3cret
`}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if s.Strategy != "free" || !s.SSHPipelining || s.Pipelining || len(s.PassedOver()) != 6 || strings.Contains(fmt.Sprint(s.PassedOver()), "s3cret") {
		t.Errorf("strategy %s, passed over %v", s.Strategy, s.PassedOver())
	}
	if len(s.Warnings) != 2 || !strings.Contains(s.Warnings[0], "part of the value of [defaults] remote_user") ||
		!strings.Contains(s.Warnings[1], "did you mean [defaults] host_key_checking?") {
		t.Errorf("warnings: %q", s.Warnings)
	}
}

func TestRefusals(t *testing.T) {
	cfg := func(lines string) files { return files{"ansible.cfg": "[defaults]\n" + lines} }
	for _, tc := range []struct {
		with files
		env  map[string]string
		want string
	}{
		{cfg("playbook_vars_root=all"), nil, "ansible.cfg:2: drover does not support this value of [defaults] playbook_vars_root"},
		{nil, map[string]string{"ANSIBLE_PLAYBOOK_VARS_ROOT": "all"}, "$ANSIBLE_PLAYBOOK_VARS_ROOT: drover does not support"},
		{cfg("[sudo_become_plugin]\npassword=s3cret"), nil, "[sudo_become_plugin] password"},
		{cfg("forks=many"), nil, `forks: "many" is neither auto nor`},
		{cfg("forks=0"), nil, "above 0"},
		{cfg("forks=5 # five"), nil, `starts with ";"`},
		{cfg("host_key_checking=flase"), nil, "neither true nor false"},
		{cfg("fact_caching=redis"), nil, `"redis" is not one of memory, jsonfile`},
		{cfg("fact_caching=jsonfile"), nil, "set fact_caching_connection"},
		{cfg("forks=1\nforks=2"), nil, "ansible.cfg:3: [defaults] forks is already set on line 2"},
		{cfg("forks"), nil, "ansible.cfg:2: this line is neither"},
		{files{"ansible.cfg": "forks=1"}, nil, "in no section"},
		{files{"drover.toml": "frks=1"}, nil, `did you mean "forks"?`},
		{files{"drover.toml": "\nforks=auto"}, nil, "drover.toml:2: invalid TOML"},
		{files{"drover.toml": "forks=[1, 2]"}, nil, "one value, not a list"},
		{files{"drover.toml": "[defaults]\nforks=1"}, nil, "under no [section]"},
	} {
		_, _, err := load(t, tc.with, tc.env, nil)
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%v %v: got %v, want %q", tc.with, tc.env, err, tc.want)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the tables of docs/configuration.md")

func TestManual(t *testing.T) {
	code := func(names ...string) string {
		if len(names) == 0 || names[0] == "" {
			return ""
		}
		return "`" + strings.Join(names, "`, `") + "`"
	}
	keys := func(ini string) string {
		names := iniKeys(ini)
		for i, key := range names {
			names[i] = strings.TrimPrefix(describeKey(key), "[defaults] ")
		}
		return code(names...)
	}
	settings := "| setting | default | meaning | in `ansible.cfg` | variable |\n| --- | --- | --- | --- | --- |\n"
	for _, row := range new(Settings).table() {
		if linked, ok := linkedDefaults[row.name]; ok {
			row.doc += " Under Ansible's command names the default is " + code(linked) + "."
		}
		settings += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", row.name, code(row.initial), row.doc, keys(row.ini), code(envNames(row.env)...))
	}
	refused := "| in `ansible.cfg` | variable | accepted values | instead |\n| --- | --- | --- | --- |\n"
	for _, r := range refusals() {
		refused += fmt.Sprintf("| %s | %s | %s | %s |\n", keys(r.ini), code(envNames(r.env)...), code(r.accepted...), r.remedy)
	}

	path := testenv.Path(t, "docs/configuration.md")
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := string(content)
	for name, table := range map[string]string{"settings": settings, "refused": refused} {
		before, rest, _ := strings.Cut(want, "<!-- "+name+" -->\n")
		_, after, _ := strings.Cut(rest, "<!-- end -->\n")
		want = before + "<!-- " + name + " -->\n" + table + "<!-- end -->\n" + after
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if want != string(content) {
		t.Error("docs/configuration.md is stale: run go test ./runtime/internal/base/config -update")
	}
}
