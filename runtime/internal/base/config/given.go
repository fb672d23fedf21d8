package config

import (
	"os"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
)

// Given are the settings that one run is given, by their names in drover.toml. They
// beat the environment and the files.
type Given map[string][]string

// What a flag does when it is repeated.
type repetition uint8

const (
	replaces repetition = iota
	appends
	counts
)

// flags are those that stand for a setting. Journals hold these names, so none may change.
var flags = map[string]struct {
	setting string
	again   repetition
}{
	"args":                     {"module_args", replaces},
	"ask-become-pass":          {"become_ask_pass", replaces},
	"ask-pass":                 {"ask_pass", replaces},
	"ask-vault-password":       {"ask_vault_pass", replaces},
	"become":                   {"become", replaces},
	"become-method":            {"become_method", replaces},
	"become-password-file":     {"become_password_file", replaces},
	"become-user":              {"become_user", replaces},
	"connection":               {"connection", replaces},
	"connection-password-file": {"connection_password_file", replaces},
	"diff":                     {"diff", replaces},
	"encrypt-vault-id":         {"vault_encrypt_identity", replaces},
	"export":                   {"inventory_export", replaces},
	"force-handlers":           {"force_handlers", replaces},
	"forks":                    {"forks", replaces},
	"inventory":                {"inventory", appends},
	"module-name":              {"module_name", replaces},
	"module-path":              {"library", appends},
	"playbook-dir":             {"playbook_dir", replaces},
	"poll":                     {"poll_interval", replaces},
	"private-key":              {"private_key_file", replaces},
	"show-secrets":             {"show_secrets", replaces},
	"skip-tags":                {"skip_tags", appends},
	"ssh-common-args":          {"ssh_common_args", replaces},
	"ssh-extra-args":           {"ssh_extra_args", replaces},
	"tags":                     {"tags", appends},
	"task-timeout":             {"task_timeout", replaces},
	"timeout":                  {"timeout", replaces},
	"user":                     {"remote_user", replaces},
	"vault-id":                 {"vault_identity_list", appends},
	"vault-password-file":      {"vault_password_file", appends},
	"verbose":                  {"verbosity", counts},
}

// FlagFor returns the name of the flag that stands for a setting, or "".
func FlagFor(setting string) string {
	for name, f := range flags {
		if f.setting == setting {
			return name
		}
	}
	return ""
}

// Set notes one use of a flag, and reports whether that stands for a setting.
func (g Given) Set(flag, v string) bool {
	f, ok := flags[flag]
	switch {
	case !ok:
	case f.again == appends:
		g[f.setting] = append(g[f.setting], v)
	case f.again == counts && v == "+1":
		n, _ := strconv.Atoi(strings.Join(g[f.setting], "")) // 0 at first
		g[f.setting] = []string{strconv.Itoa(n + 1)}
	default:
		g[f.setting] = []string{v}
	}
	return ok
}

// Load is [Load] for this process's folder and environment. Linked is as
// in [Sources]. A bad setting has the exit code [problem.ExitSettings].
func (g Given) Load(linked bool) (*Settings, error) {
	dir, err := localpath.Current()
	if err != nil {
		return nil, problem.New("the current folder is gone: %w", err).Fix("change to one that exists")
	}
	from := Sources{Dir: dir, Getenv: os.Getenv, Flags: map[string]Flag{}, Linked: linked}
	for name, values := range g {
		origin := "the run's settings"
		if flag := FlagFor(name); flag != "" {
			origin = "--" + flag
		}
		if len(values) > 0 {
			from.Flags[name] = Flag{origin, values}
		}
	}
	s, err := Load(from)
	if err != nil {
		return nil, problem.Exit(problem.ExitSettings, err)
	}
	for name := range g {
		if s.Origin(name) == "" {
			return nil, problem.Exit(problem.ExitSettings, problem.New("there is no setting %q", name).Fix("drover config lists them"))
		}
	}
	return s, nil
}

// Lookup reports whether there is a setting of this name, and whether its value is a secret.
func Lookup(name string) (exists, secret bool) {
	for _, row := range new(Settings).table() {
		if row.name == name {
			return true, row.field.secret
		}
	}
	return false, false
}
