package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/testenv"
)

const sound = `version = 1
[jobs.site]
folder = "."
playbook = "site.yml"
inventory = "live"
credentials = ["api"]
[inventories.live]
sources = ["key"]
[inventories.test]
sources = ["key"]
[credentials.api]
vars.token = "key"
[roles.checks]
may = "check"
jobs = ["*"]
inventories = ["live"]
[roles.runs]
may = "run"
jobs = ["site"]
inventories = ["test"]
[users.ops]
key_files = ["key.pub"]
roles = ["checks", "runs"]
`

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	dir := t.TempDir()
	testenv.NewKey(t, filepath.Join(dir, "key"))
	testenv.NewKey(t, filepath.Join(dir, "workers"))
	if err := os.WriteFile(filepath.Join(dir, "cluster.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(filepath.Join(dir, "cluster.toml"))
}

func TestRolesDoNotAddUp(t *testing.T) {
	f, err := load(t, "\ufeff"+strings.ReplaceAll(sound, "\n", "\r\n\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := f.Permit("ops", &order.Launch{Job: "site", Check: true}); err != nil {
		t.Errorf("a check gave %v", err)
	}
	if _, err := f.Permit("ops", &order.Launch{Job: "site"}); err == nil {
		t.Error("one role's job ran on another role's inventory")
	}
}

func TestCaseCountsOnlyInNames(t *testing.T) {
	f, err := load(t, strings.NewReplacer(`folder = "."`, "folder = '.'\nSlices = 3", "vars.token", "vars.Token = 'key'\nvars.token").Replace(sound))
	if err != nil {
		t.Fatal(err)
	}
	if f.Jobs["site"].Slices != 3 || len(f.Credentials["api"].Vars) != 2 {
		t.Errorf("got %+v and %+v", f.Jobs["site"], f.Credentials["api"])
	}
}

func TestAMisspeltTableIsOneFault(t *testing.T) {
	_, err := load(t, strings.ReplaceAll(sound, "[roles.", "[role."))
	if err == nil || strings.Count(err.Error(), "cluster.toml") != 1 {
		t.Errorf("got %v", err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{"version = 1", "version = 2", "not of version 1"},
		{"version = 1", "version = 1\nheartbeat_timeout = 60", "heartbeat_timeout: 60 has no unit"},
		{"version = 1", "version = 1\nheartbeat_timeout = '1s'", "under 2 seconds"},
		{"version = 1", "version = 1\nkeep_files = 1.5", "keep_files: it is not a time"},
		{`folder = "."`, "folder = '.'\napproval = {of = 'launch', timeout = '1d'}", `jobs.site.approval.timeout: "1d" is not a time` + "\n  fix: give a number and a unit"},
		{`folder = "."`, "folder = '.'\napproval = {of = 'launch', timeout = 30}", "timeout: 30 has no unit"},
		{`folder = "."`, "folder = '.'\nslices = 2\nSlices = 3", "jobs.site.slices: it is the same key as Slices"},
		{`folder = "."`, "folder = '.'\nnotify = [{url = 'a', URL = 'b'}]", "notify.url: it is the same key as URL"},
		{"[jobs.site]", "[jobs.site", "cluster.toml:"},
		{"playbook =", "playbok =", "jobs.site.playbok: there is no such key\n  fix: did you mean \"playbook\"?"},
		{"[roles.runs]", "[role.runs]", "role: there is no such key\n  fix: did you mean \"roles\"?"},
		{"vars.token", "secrets.token", "credentials.api.secrets: there is no such key\n  fix: the keys here are become_password_file, env,"},
		{`["api"]`, `"api"`, `a list as ["a"]`},
		{`"site.yml"`, `"../site.yml"`, "no file inside the project"},
		{`folder = "."`, "", "needs one project"},
		{`folder = "."`, `git = "."`, "git and ref go together"},
		{`folder = "."`, "git = 'https://hunter2@example.com/x'\nref = 'main'", "holds credentials"},
		{`folder = "."`, "folder = '.'\nvars = ['token']", "the caller and the credential api both set vars.token"},
		{`folder = "."`, "folder = '.'\nsettings.show_secrets = true", "show_secrets would"},
		{`folder = "."`, "folder = '.'\nslices = 501", "not from 1 to 500"},
		{`inventory = "live"`, `inventory = "prod"`, `"prod" is not defined`},
		{`["api"]`, `["apj"]`, `"apj" is not defined`},
		{`token = "key"`, `token = "hunter2"`, "credentials.api.vars.token: it names no file"},
		{`token = "key"`, `token = ""`, "credentials.api.vars.token: it names no file"},
		{`may = "run"`, `may = "admin"`, "roles.runs.may"},
		{`"key.pub"`, `"key"`, "not a plain public key"},
		{"[users.ops]", "[users.other]\nkey_files = ['key.pub']\n[users.ops]", "ops has the key"},
	} {
		_, err := load(t, strings.Replace(sound, tc.old, tc.new, 1))
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", tc.new, err, tc.want)
		}
	}
}
