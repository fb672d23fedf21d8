package lookup

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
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
		case slices.Contains(strings.Fields(lackingSettings), name):
			// Ansible has a value, so skipping it would give the playbook another result.
			return nil, problem.New("drover has no value for Ansible's setting %s", name).Fix("put the value in a variable, and use that")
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
		"ALLOW_BROKEN_CONDITIONALS":      {"allow_broken_conditionals", s.AllowBrokenConditionals},
		"ANSIBLE_FORCE_COLOR":            {"force_color", s.ForceColor},
		"ANSIBLE_HOME":                   {"home", s.Home},
		"ANSIBLE_NOCOLOR":                {"nocolor", s.NoColor},
		"ANSIBLE_PIPELINING":             {"pipelining", s.Pipelining},
		"ANY_ERRORS_FATAL":               {"any_errors_fatal", s.AnyErrorsFatal},
		"BECOME_ALLOW_SAME_USER":         {"become_allow_same_user", s.BecomeAllowSameUser},
		"BECOME_PASSWORD_FILE":           {"become_password_file", orNone(s.BecomePasswordFile)},
		"CACHE_PLUGIN":                   {"fact_caching", s.FactCache},
		"CACHE_PLUGIN_CONNECTION":        {"fact_caching_connection", orNone(s.FactCacheDir)},
		"CACHE_PLUGIN_TIMEOUT":           {"fact_caching_timeout", seconds(s.FactCacheTimeout)},
		"CALLBACKS_ENABLED":              {"callbacks_enabled", value.Strings(s.Callbacks)},
		"COLLECTIONS_PATHS":              {"collections_path", value.Strings(s.CollectionsPath)},
		"COLLECTIONS_SCAN_SYS_PATH":      {"collections_scan_sys_path", s.ScanPython},
		"CONFIG_FILE":                    {"", orNone(cmp.Or(s.AnsibleFile, s.File))},
		"CONNECTION_PASSWORD_FILE":       {"connection_password_file", orNone(s.ConnectionPasswordFile)},
		"DEFAULT_ACTION_PLUGIN_PATH":     {"action_plugins", value.Strings(s.ActionPlugins)},
		"DEFAULT_ASK_PASS":               {"ask_pass", s.AskPass},
		"DEFAULT_ASK_VAULT_PASS":         {"ask_vault_pass", s.AskVaultPass},
		"DEFAULT_BECOME":                 {"become", s.Become},
		"DEFAULT_BECOME_ASK_PASS":        {"become_ask_pass", s.BecomeAskPass},
		"DEFAULT_BECOME_EXE":             {"become_exe", orNone(s.BecomeExe)},
		"DEFAULT_BECOME_FLAGS":           {"become_flags", s.BecomeFlags},
		"DEFAULT_BECOME_METHOD":          {"become_method", s.BecomeMethod},
		"DEFAULT_BECOME_USER":            {"become_user", s.BecomeUser},
		"DEFAULT_EXECUTABLE":             {"", "/bin/sh"},
		"DEFAULT_FILTER_PLUGIN_PATH":     {"filter_plugins", value.Strings(s.FilterPlugins)},
		"DEFAULT_FORCE_HANDLERS":         {"force_handlers", s.ForceHandlers},
		"DEFAULT_FORKS":                  {"forks", cmp.Or(max(s.Forks, 0), 5)},
		"DEFAULT_GATHERING":              {"gathering", s.Gathering},
		"DEFAULT_HASH_BEHAVIOUR":         {"hash_behaviour", s.HashBehaviour},
		"DEFAULT_HOST_LIST":              {"inventory", value.Strings(s.Inventory)},
		"DEFAULT_LOAD_CALLBACK_PLUGINS":  {"bin_ansible_callbacks", s.AdHocCallbacks},
		"DEFAULT_LOG_PATH":               {"log_path", orNone(s.LogPath)},
		"DEFAULT_LOOKUP_PLUGIN_PATH":     {"lookup_plugins", value.Strings(s.LookupPlugins)},
		"DEFAULT_MANAGED_STR":            {"ansible_managed", s.Managed},
		"DEFAULT_MODULE_ARGS":            {"module_args", orNone(s.ModuleArgs)},
		"DEFAULT_MODULE_NAME":            {"module_name", s.ModuleName},
		"DEFAULT_MODULE_UTILS_PATH":      {"module_utils", value.Strings(s.ModuleUtilsPath)},
		"DEFAULT_NO_LOG":                 {"no_log", s.NoLog},
		"DEFAULT_POLL_INTERVAL":          {"poll_interval", s.PollInterval},
		"DEFAULT_PRIVATE_KEY_FILE":       {"private_key_file", orNone(s.PrivateKey)},
		"DEFAULT_PRIVATE_ROLE_VARS":      {"private_role_vars", s.PrivateRoleVars},
		"DEFAULT_REMOTE_PORT":            {"remote_port", orNone(s.Port)},
		"DEFAULT_REMOTE_USER":            {"remote_user", orNone(s.RemoteUser)},
		"DEFAULT_ROLES_PATH":             {"roles_path", value.Strings(s.RolesPath)},
		"DEFAULT_STDOUT_CALLBACK":        {"stdout_callback", s.StdoutCallback},
		"DEFAULT_STRATEGY":               {"strategy", s.Strategy},
		"DEFAULT_TEST_PLUGIN_PATH":       {"test_plugins", value.Strings(s.TestPlugins)},
		"DEFAULT_TIMEOUT":                {"timeout", seconds(s.Timeout)},
		"DEFAULT_TRANSPORT":              {"connection", s.Connection},
		"DEFAULT_VAULT_ENCRYPT_IDENTITY": {"vault_encrypt_identity", orNone(s.VaultEncryptIdentity)},
		"DEFAULT_VAULT_IDENTITY":         {"vault_identity", s.VaultIdentity},
		"DEFAULT_VAULT_IDENTITY_LIST":    {"vault_identity_list", value.Strings(s.VaultIDs)},
		"DEFAULT_VAULT_ID_MATCH":         {"vault_id_match", s.VaultIDMatch},
		"DEFAULT_VAULT_PASSWORD_FILE":    {"vault_password_file", orNone(cmp.Or(s.VaultPasswordFiles...))},
		"DEFAULT_VERBOSITY":              {"verbosity", s.Verbosity},
		"DIFF_ALWAYS":                    {"diff", s.Diff},
		"DIFF_CONTEXT":                   {"diff_context", s.DiffContext},
		"DISPLAY_SKIPPED_HOSTS":          {"display_skipped_hosts", s.DisplaySkipped},
		"DUPLICATE_YAML_DICT_KEY":        {"duplicate_dict_key", s.DuplicateKey},
		"ERROR_ON_MISSING_HANDLER":       {"error_on_missing_handler", s.ErrorOnMissingHandler},
		"FACTS_MODULES":                  {"facts_modules", value.Strings(s.FactsModules)},
		"HOST_KEY_CHECKING":              {"host_key_checking", s.HostKeyChecking},
		"HOST_PATTERN_MISMATCH":          {"host_pattern_mismatch", s.HostPatternMismatch},
		"INJECT_FACTS_AS_VARS":           {"inject_facts_as_vars", s.InjectFactsAsVars},
		"INTERPRETER_PYTHON":             {"interpreter_python", s.PythonInterpreter},
		"INVALID_TASK_ATTRIBUTE_FAILED":  {"invalid_task_attribute_failed", s.StrictKeywords},
		"INVENTORY_EXPORT":               {"inventory_export", s.InventoryExport},
		"INVENTORY_IGNORE_EXTS":          {"inventory_ignore_extensions", value.Strings(s.InventoryIgnoreExtensions)},
		"INVENTORY_IGNORE_PATTERNS":      {"inventory_ignore_patterns", value.Strings(s.InventoryIgnorePatterns)},
		"INVENTORY_UNPARSED_IS_FAILED":   {"require_inventory", s.RequireInventory},
		"MAX_FILE_SIZE_FOR_DIFF":         {"max_diff_size", s.MaxDiffSize},
		"PLAYBOOK_DIR":                   {"playbook_dir", orNone(s.PlaybookDir)},
		"RETRY_FILES_ENABLED":            {"retry_files_enabled", s.RetryFiles},
		"RETRY_FILES_SAVE_PATH":          {"retry_files_save_path", orNone(s.RetryFilesDir)},
		"SHOW_CUSTOM_STATS":              {"show_custom_stats", s.ShowCustomStats},
		"TAGS_RUN":                       {"tags", value.Strings(s.Tags)},
		"TAGS_SKIP":                      {"skip_tags", value.Strings(s.SkipTags)},
		"TASK_TIMEOUT":                   {"task_timeout", seconds(s.TaskTimeout)},
	}
}

func orNone[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}
