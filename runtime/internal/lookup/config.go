package lookup

import (
	"cmp"
	"maps"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/config"
)

func setting(c *call) ([]any, error) {
	for _, name := range []string{"plugin_type", "plugin_name"} {
		c.refuse(name, "read the plugin's variable, such as ansible_user, or a general setting")
	}
	onMissing := c.choice("on_missing", "error", "warn", "skip")
	known := ansibleSettings(c.Settings)
	return c.each(func(name string) ([]any, error) {
		s, ok := known[name]
		missing := problem.New("drover has no setting %s", name).Fix("see its settings with: drover config")
		switch {
		case ok && c.flag("show_origin"):
			return []any{[]any{s.value, c.Settings.Origin(s.name)}}, nil
		case ok:
			return []any{s.value}, nil
		case onMissing == "error":
			return nil, missing.Suggest(name, maps.Keys(known))
		case onMissing == "warn":
			c.Warn(missing.Cause.Error())
		}
		return nil, nil
	})
}

type namedSetting struct {
	name  string // drover's
	value any
}

// ansibleSettings gives the settings by Ansible's names. It leaves out passwords.
func ansibleSettings(s *config.Settings) map[string]namedSetting {
	seconds := func(d time.Duration) int { return int(d.Seconds()) }
	return map[string]namedSetting{
		"ALLOW_BROKEN_CONDITIONALS":   {"allow_broken_conditionals", s.AllowBrokenConditionals},
		"ANSIBLE_HOME":                {"home", s.Home},
		"ANY_ERRORS_FATAL":            {"any_errors_fatal", s.AnyErrorsFatal},
		"CACHE_PLUGIN":                {"fact_caching", s.FactCache},
		"CACHE_PLUGIN_CONNECTION":     {"fact_caching_connection", orNone(s.FactCacheDir)},
		"CACHE_PLUGIN_TIMEOUT":        {"fact_caching_timeout", seconds(s.FactCacheTimeout)},
		"COLLECTIONS_PATHS":           {"collections_path", value.Strings(s.CollectionsPath)},
		"CONFIG_FILE":                 {"", orNone(cmp.Or(s.AnsibleFile, s.File))},
		"DEFAULT_ASK_PASS":            {"ask_pass", s.AskPass},
		"DEFAULT_ASK_VAULT_PASS":      {"ask_vault_pass", s.AskVaultPass},
		"DEFAULT_BECOME":              {"become", s.Become},
		"DEFAULT_BECOME_ASK_PASS":     {"become_ask_pass", s.BecomeAskPass},
		"DEFAULT_BECOME_EXE":          {"become_exe", orNone(s.BecomeExe)},
		"DEFAULT_BECOME_FLAGS":        {"become_flags", s.BecomeFlags},
		"DEFAULT_BECOME_METHOD":       {"become_method", s.BecomeMethod},
		"DEFAULT_BECOME_USER":         {"become_user", s.BecomeUser},
		"DEFAULT_FORCE_HANDLERS":      {"force_handlers", s.ForceHandlers},
		"DEFAULT_FORKS":               {"forks", cmp.Or(max(s.Forks, 0), 5)},
		"DEFAULT_GATHERING":           {"gathering", s.Gathering},
		"DEFAULT_HASH_BEHAVIOUR":      {"hash_behaviour", s.HashBehaviour},
		"DEFAULT_HOST_LIST":           {"inventory", value.Strings(s.Inventory)},
		"DEFAULT_LOG_PATH":            {"log_path", orNone(s.LogPath)},
		"DEFAULT_MANAGED_STR":         {"ansible_managed", s.Managed},
		"DEFAULT_NO_LOG":              {"no_log", s.NoLog},
		"DEFAULT_POLL_INTERVAL":       {"poll_interval", s.PollInterval},
		"DEFAULT_PRIVATE_KEY_FILE":    {"private_key_file", orNone(s.PrivateKey)},
		"DEFAULT_PRIVATE_ROLE_VARS":   {"private_role_vars", s.PrivateRoleVars},
		"DEFAULT_REMOTE_PORT":         {"remote_port", orNone(s.Port)},
		"DEFAULT_REMOTE_USER":         {"remote_user", orNone(s.RemoteUser)},
		"DEFAULT_ROLES_PATH":          {"roles_path", value.Strings(s.RolesPath)},
		"DEFAULT_STDOUT_CALLBACK":     {"stdout_callback", s.StdoutCallback},
		"DEFAULT_STRATEGY":            {"strategy", s.Strategy},
		"DEFAULT_TIMEOUT":             {"timeout", seconds(s.Timeout)},
		"DEFAULT_TRANSPORT":           {"connection", s.Connection},
		"DEFAULT_VAULT_IDENTITY":      {"vault_identity", s.VaultIdentity},
		"DEFAULT_VAULT_IDENTITY_LIST": {"vault_identity_list", value.Strings(s.VaultIDs)},
		"DEFAULT_VAULT_PASSWORD_FILE": {"vault_password_file", orNone(cmp.Or(s.VaultPasswordFiles...))},
		"DEFAULT_VERBOSITY":           {"verbosity", s.Verbosity},
		"DIFF_ALWAYS":                 {"diff", s.Diff},
		"DUPLICATE_YAML_DICT_KEY":     {"duplicate_dict_key", s.DuplicateKey},
		"HOST_KEY_CHECKING":           {"host_key_checking", s.HostKeyChecking},
		"HOST_PATTERN_MISMATCH":       {"host_pattern_mismatch", s.HostPatternMismatch},
		"INJECT_FACTS_AS_VARS":        {"inject_facts_as_vars", s.InjectFactsAsVars},
		"INTERPRETER_PYTHON":          {"interpreter_python", s.PythonInterpreter},
		"PLAYBOOK_DIR":                {"playbook_dir", orNone(s.PlaybookDir)},
		"TAGS_RUN":                    {"tags", value.Strings(s.Tags)},
		"TAGS_SKIP":                   {"skip_tags", value.Strings(s.SkipTags)},
		"TASK_TIMEOUT":                {"task_timeout", seconds(s.TaskTimeout)},
	}
}

func orNone[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}
