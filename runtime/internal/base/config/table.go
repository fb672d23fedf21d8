package config

// A setting is a row of the table.
type setting struct {
	name  string // in drover.toml
	field field
	// ini and env are lists with spaces between, in which a later name wins. A
	// key without a section is in [defaults]; one of Ansible's variables lacks its
	// "ANSIBLE_".
	ini, env string
	initial  string // may name $ANSIBLE_HOME
	doc      string
}

// linkedDefaults hold under Ansible's command names, where a script counts on what
// Ansible does and drover's own default is more careful.
var linkedDefaults = map[string]string{
	"require_every_inventory": "false",
	"allow_empty_pattern":     "true",
	"display_included_vars":   "true",
}

// table binds each setting to its field of s.
func (s *Settings) table() []setting {
	return []setting{
		{"home", path(&s.Home), "home", "HOME", "~/.ansible", "Where roles and collections are installed."},
		{"inventory", paths(&s.Inventory, ","), "inventory", "INVENTORY", "/etc/ansible/hosts", "Inventory sources."},
		{"roles_path", paths(&s.RolesPath, ":"), "roles_path", "ROLES_PATH", "$ANSIBLE_HOME/roles:/usr/share/ansible/roles:/etc/ansible/roles", "Folders of roles, searched after `roles/` beside the playbook."},
		{"collections_path", paths(&s.CollectionsPath, ":"), "collections_path", "COLLECTIONS_PATH", "$ANSIBLE_HOME/collections:/usr/share/ansible/collections", "Folders of collections, searched after `collections/` beside the playbook."},
		{"collections_scan_sys_path", boolean(&s.ScanPython), "collections_scan_sys_path", "COLLECTIONS_SCAN_SYS_PATH", "true", "Also find the collections that were installed with Ansible."},
		{"galaxy_server", text(&s.Galaxy.URL), "galaxy.server", "GALAXY_SERVER", "https://galaxy.ansible.com", "Where [`drover install`](requirements.md) looks, if `galaxy_server_list` is empty."},
		{"galaxy_server_list", list(&s.GalaxyServerList), "galaxy.server_list", "GALAXY_SERVER_LIST", "", "The names of the [servers](requirements.md#servers) to look in, in order."},
		{"galaxy_token_path", path(&s.GalaxyTokenFile), "galaxy.token_path", "GALAXY_TOKEN_PATH", "$ANSIBLE_HOME/galaxy_token", "A YAML file with the `token` for `galaxy_server`."},
		{"galaxy_server_timeout", seconds(&s.Galaxy.Timeout), "galaxy.server_timeout", "GALAXY_SERVER_TIMEOUT", "60", "Seconds to wait for a Galaxy server's answer."},
		{"galaxy_ignore_certs", boolean(&s.Galaxy.IgnoreCerts), "galaxy.ignore_certs", "GALAXY_IGNORE", "false", "Trust any certificate in `drover install`, except for git."},
		{"validate_action_group_metadata", boolean(&s.ValidateActionGroups), "validate_action_group_metadata", "VALIDATE_ACTION_GROUP_METADATA", "true", "Warn of a malformed group of actions in a collection that `module_defaults` names."},
		{"playbook_dir", path(&s.PlaybookDir), "playbook_dir", "PLAYBOOK_DIR", "", "The folder that commands without a playbook take as its folder."},
		{"signers", allowList(&s.Signers), "", "", "", "The SSH public keys that may [sign plugin modules](sharing.md#signing). If it is set, any other module is refused."},
		{"cache_dir", path(&s.CacheDir), "", "DROVER_CACHE_DIR", "", "Where compiled plugins, downloads and hints are kept, if not in the user's cache folder."},
		{"read_ahead", boolean(&s.ReadAhead), "", "DROVER_READ_AHEAD", "true", "[Read ahead](read-ahead.md) on targets, to save round trips."},
		{"journal", boolean(&s.Journal), "", "DROVER_JOURNAL", "true", "Keep a [journal](runs.md) of each run."},
		{"journal_dir", path(&s.JournalDir), "", "DROVER_JOURNAL_DIR", "", "Where journals are kept, if not in `$XDG_STATE_HOME/drover/runs`."},
		{"journal_key", path(&s.JournalKey), "", "DROVER_JOURNAL_KEY", "", "A file with a lasting [key](runs.md#the-key) for journals and the fact cache. It is made if it does not exist. Unset, a key is kept in memory for three to four days."},
		{"memory_dir", path(&s.MemoryDir), "", "DROVER_MEMORY_DIR", "", "A folder on a tmpfs for those keys and for the plaintext of `vault edit`, if not one of the usual ones."},
		{"show_secrets", boolean(&s.ShowSecrets), "", "DROVER_SHOW_SECRETS", "false", "Print vault values and passwords, instead of masking them."},

		{"python_modules", boolean(&s.PythonModules), "", "DROVER_PYTHON_MODULES", "true", "Run Ansible's modules for the actions that drover lacks. See [the bridge](ansible.md#python-modules)."},
		{"python_plugins", booleanOrAuto(&s.PythonPlugins), "", "DROVER_PYTHON_PLUGINS", "auto", "Run [Python plugins](ansible.md#python-plugins) on this machine, outside the sandbox. `auto` allows them unless a playbook is TOML."},
		{"interpreter_python", text(&s.PythonInterpreter), "interpreter_python", "PYTHON_INTERPRETER", "auto", "The Python on targets that modules run with, or `auto`."},
		{"library", adding(paths(&s.ModulePath, ":")), "library", "LIBRARY", "", "Folders of modules, searched after `library/` beside the playbook and in roles."},
		{"module_utils", paths(&s.ModuleUtilsPath, ":"), "module_utils", "MODULE_UTILS", "$ANSIBLE_HOME/plugins/module_utils:/usr/share/ansible/plugins/module_utils", "Folders of the code that they share."},
		{"filter_plugins", paths(&s.FilterPlugins, ":"), "filter_plugins", "FILTER_PLUGINS", "$ANSIBLE_HOME/plugins/filter:/usr/share/ansible/plugins/filter", "Folders of Python filters."},
		{"test_plugins", paths(&s.TestPlugins, ":"), "test_plugins", "TEST_PLUGINS", "$ANSIBLE_HOME/plugins/test:/usr/share/ansible/plugins/test", "Folders of Python tests."},
		{"lookup_plugins", paths(&s.LookupPlugins, ":"), "lookup_plugins", "LOOKUP_PLUGINS", "$ANSIBLE_HOME/plugins/lookup:/usr/share/ansible/plugins/lookup", "Folders of Python lookups."},
		{"action_plugins", paths(&s.ActionPlugins, ":"), "action_plugins", "ACTION_PLUGINS", "$ANSIBLE_HOME/plugins/action:/usr/share/ansible/plugins/action", "Folders of Python [action plugins](ansible.md#action-plugins)."},
		{"plugin_filters_cfg", path(&s.PluginFilters), "plugin_filters_cfg", "", "/etc/ansible/plugin_filters.yml", "A file with `filter_version: 1.0`, whose `module_rejectlist` lists the actions that no task may name. One that another calls, as `package` calls `apt`, still runs that way."},
		{"ignore_plugins", list(&s.IgnorePlugins), "", "", "", "Python action, strategy, callback and vars plugins to run without."},

		{"forks", forks(&s.Forks), "forks", "FORKS", "", "Hosts worked on at once, or `auto`. Unset, it is 5 for YAML and `auto` for TOML."},
		{"shared_dirs", paths(&s.SharedDirs, ":"), "", "DROVER_SHARED_DIRS", "", "Folders that every [slice](scale.md#slices) and later launch reads, so that the `password` lookup may make a new password there."},
		{"strategy", text(&s.Strategy), "strategy", "STRATEGY", "linear", "The strategy of a play that names none."},
		{"gathering", choice(&s.Gathering, "implicit", "explicit", "smart"), "gathering", "GATHERING", "implicit", "Whether plays gather facts: `implicit`, `explicit` or `smart`."},
		{"force_handlers", boolean(&s.ForceHandlers), "force_handlers", "FORCE_HANDLERS", "false", "Run notified handlers on hosts that failed."},
		{"any_errors_fatal", boolean(&s.AnyErrorsFatal), "any_errors_fatal", "ANY_ERRORS_FATAL", "false", "One host's failure ends the play for all."},
		{"error_on_missing_handler", boolean(&s.ErrorOnMissingHandler), "error_on_missing_handler", "ERROR_ON_MISSING_HANDLER", "true", "Notifying an unknown handler is an error, not a warning."},
		{"task_timeout", seconds(&s.TaskTimeout), "task_timeout", "TASK_TIMEOUT", "0", "Seconds that an action may take; 0 is no limit."},
		{"poll_interval", number(&s.PollInterval), "poll_interval", "POLL_INTERVAL", "15", "Seconds between looks at an `async` job."},
		{"no_log", boolean(&s.NoLog), "no_log", "NO_LOG", "false", "Hide every task's values."},
		{"tags", list(&s.Tags), "tags.run", "RUN_TAGS", "", "Run only tasks with these tags."},
		{"skip_tags", adding(list(&s.SkipTags)), "tags.skip", "SKIP_TAGS", "", "Leave out tasks with these tags. Flags add to these."},
		{"facts_modules", list(&s.FactsModules), "facts_modules", "FACTS_MODULES", "smart", "The actions that [gather facts](facts.md#other-fact-modules)."},
		{"inject_facts_as_vars", boolean(&s.InjectFactsAsVars), "inject_facts_as_vars", "INJECT_FACT_VARS", "true", "Facts are also variables named `ansible_*`."},
		{"private_role_vars", boolean(&s.PrivateRoleVars), "private_role_vars", "PRIVATE_ROLE_VARS", "false", "A role's variables stay inside it."},
		{"hash_behaviour", choice(&s.HashBehaviour, "replace", "merge"), "hash_behaviour", "HASH_BEHAVIOUR", "replace", "What a dict does to a weaker variable of its name: `replace` it, or `merge` with it at every depth."},
		{"duplicate_dict_key", choice(&s.DuplicateKey, "warn", "error", "ignore"), "duplicate_dict_key", "DUPLICATE_YAML_DICT_KEY", "warn", "What a key that a YAML map has twice gives: `warn`, `error` or `ignore`."},
		{"allow_broken_conditionals", boolean(&s.AllowBrokenConditionals), "allow_broken_conditionals", "ALLOW_BROKEN_CONDITIONALS", "false", "A condition may give something other than a boolean."},
		{"allow_unknown_lookup_options", boolean(&s.AllowUnknownOptions), "", "", "true", "An option that a lookup does not have gives a warning, not an error."},
		{"invalid_task_attribute_failed", boolean(&s.StrictKeywords), "invalid_task_attribute_failed", "INVALID_TASK_ATTRIBUTE_FAILED", "true", "A keyword that an include does not take is an error, not a warning."},
		{"ansible_managed", text(&s.Managed), "ansible_managed", "", "Ansible managed", "The `ansible_managed` of templates. It may hold `{file}`, `{uid}`, `{host}`, and `strftime` codes for when the template last changed."},
		{"module_name", text(&s.ModuleName), "module_name", "", "command", "The action of `drover adhoc`."},
		{"module_args", text(&s.ModuleArgs), "module_args", "MODULE_ARGS", "", "Its arguments."},

		{"host_pattern_mismatch", choice(&s.HostPatternMismatch, "warning", "error", "ignore"), "inventory.host_pattern_mismatch", "HOST_PATTERN_MISMATCH", "warning", "What a pattern that matches nothing gives: `warning`, `error` or `ignore`."},
		{"allow_empty_pattern", boolean(&s.AllowEmptyPattern), "", "", "false", "A pattern of only commas, or an empty `@FILE`, means every host, with a warning."},
		{"inventory_ignore_extensions", list(&s.InventoryIgnoreExtensions), "inventory_ignore_extensions inventory.ignore_extensions", "INVENTORY_IGNORE", ".pyc,.pyo,.swp,.bak,~,.rpm,.md,.txt,.rst,.orig,.cfg,.retry", "Endings of files to skip in an inventory folder."},
		{"inventory_ignore_patterns", list(&s.InventoryIgnorePatterns), "inventory_ignore_patterns inventory.ignore_patterns", "INVENTORY_IGNORE_REGEX", "", "Regular expressions for the same."},
		{"require_inventory", boolean(&s.RequireInventory), "inventory.unparsed_is_failed", "INVENTORY_UNPARSED_FAILED", "false", "Having no inventory is an error, not a warning."},
		{"require_every_inventory", boolean(&s.RequireEveryInventory), "inventory.any_unparsed_is_failed", "INVENTORY_ANY_UNPARSED_IS_FAILED", "true", "A source that does not exist is an error, not a warning."},
		{"inventory_use_extra_vars", boolean(&s.InventoryExtraVars), "inventory_plugins.use_extra_vars", "INVENTORY_USE_EXTRA_VARS", "false", "Every inventory plugin gets the extra variables, not only one whose file says `use_extra_vars`."},
		{"inventory_export", boolean(&s.InventoryExport), "inventory.export", "INVENTORY_EXPORT", "false", "`drover inventory` shows each variable on its group, as with `--export`."},
		{"force_valid_group_names", choice(&s.GroupNames, "ignore", "never", "always", "silently", "true", "false"), "force_valid_group_names", "TRANSFORM_INVALID_GROUP_CHARS", "ignore", "Put `_` for what a variable's name could not hold in a group's: `always` or `true` with a warning, or `silently`. `never` and `false` only warn."},

		{"connection", text(&s.Connection), "transport", "TRANSPORT", "ssh", "The connection plugin."},
		{"remote_user", text(&s.RemoteUser), "remote_user", "REMOTE_USER", "", "The user to log in as."},
		{"remote_port", number(&s.Port), "remote_port", "REMOTE_PORT", "", "The port to connect to."},
		{"private_key_file", path(&s.PrivateKey), "private_key_file", "PRIVATE_KEY_FILE", "", "The key to log in with."},
		{"host_key_checking", boolean(&s.HostKeyChecking), "host_key_checking ssh_connection.host_key_checking", "HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING", "true", "Check hosts' keys against `known_hosts`."},
		{"timeout", seconds(&s.Timeout), "timeout ssh_connection.timeout", "TIMEOUT SSH_TIMEOUT", "10", "Seconds that connecting may take."},
		{"ssh_args", text(&s.SSHArgs), "ssh_connection.ssh_args", "SSH_ARGS", "", "OpenSSH options."},
		{"ssh_common_args", text(&s.SSHCommonArgs), "ssh_connection.ssh_common_args", "SSH_COMMON_ARGS", "", "More of them."},
		{"ssh_extra_args", text(&s.SSHExtraArgs), "ssh_connection.ssh_extra_args", "SSH_EXTRA_ARGS", "", "More of them."},
		{"ssh_retries", number(&s.SSHRetries), "connection.retries ssh_connection.retries", "SSH_RETRIES", "0", "Further tries at connecting."},
		{"ssh_use_tty", boolean(&s.SSHUseTTY), "ssh_connection.usetty", "SSH_USETTY", "true", "In YAML, `raw` and `script` have [a terminal](commands.md#terminals)."},
		{"pipelining", boolean(&s.Pipelining), "pipelining connection.pipelining", "PIPELINING", "false", "The value of `ansible_pipelining`. It has no other effect."},
		{"ssh_pipelining", boolean(&s.SSHPipelining), "pipelining connection.pipelining ssh_connection.pipelining", "PIPELINING SSH_PIPELINING", "false", "Its value in a template file, for a host that is reached by SSH."},
		{"ask_pass", boolean(&s.AskPass), "ask_pass", "ASK_PASS", "false", "Ask for the login password."},
		{"connection_password_file", path(&s.ConnectionPasswordFile), "connection_password_file", "CONNECTION_PASSWORD_FILE", "", "A file that holds it, or a program that prints it."},
		{"async_dir", text(&s.AsyncDir), "async_dir", "ASYNC_DIR", "~/.ansible_async", "Where targets keep `async` jobs."},

		{"become", boolean(&s.Become), "privilege_escalation.become", "BECOME", "false", "Act as another user."},
		{"become_user", text(&s.BecomeUser), "privilege_escalation.become_user", "BECOME_USER", "root", "That user."},
		{"become_method", text(&s.BecomeMethod), "privilege_escalation.become_method", "BECOME_METHOD", "sudo", "How to become that user."},
		{"become_flags", text(&s.BecomeFlags), "privilege_escalation.become_flags", "BECOME_FLAGS", "", "Options for that program."},
		{"become_exe", text(&s.BecomeExe), "privilege_escalation.become_exe", "BECOME_EXE", "", "Its path."},
		{"become_allow_same_user", boolean(&s.BecomeAllowSameUser), "privilege_escalation.become_allow_same_user", "BECOME_ALLOW_SAME_USER", "false", "Use it even to become the user who logged in."},
		{"become_ask_pass", boolean(&s.BecomeAskPass), "privilege_escalation.become_ask_pass", "BECOME_ASK_PASS", "false", "Ask for its password."},
		{"become_password", secret(&s.BecomePassword), "", "BECOME_PASS", "", "That password."},
		{"become_password_file", path(&s.BecomePasswordFile), "become_password_file", "BECOME_PASSWORD_FILE", "", "A file that holds it, or a program that prints it."},

		{"ask_vault_pass", boolean(&s.AskVaultPass), "ask_vault_pass", "ASK_VAULT_PASS", "false", "Ask for the vault password."},
		{"vault_password_file", adding(paths(&s.VaultPasswordFiles, "")), "vault_password_file", "VAULT_PASSWORD_FILE", "", "A file that holds it, or a program that prints it. Flags add to this."},
		{"vault_identity_list", adding(list(&s.VaultIDs)), "vault_identity_list", "VAULT_IDENTITY_LIST", "", "Vault ids, as `LABEL@SOURCE`. Flags add to these."},
		{"vault_identity", text(&s.VaultIdentity), "vault_identity", "VAULT_IDENTITY", "default", "The label of a password that has none."},
		{"vault_encrypt_identity", text(&s.VaultEncryptIdentity), "vault_encrypt_identity", "VAULT_ENCRYPT_IDENTITY", "", "The label to encrypt with."},
		{"vault_encrypt_salt", secret(&s.VaultSalt), "vault_encrypt_salt", "VAULT_ENCRYPT_SALT", "", "A fixed salt, so that equal texts encrypt alike. It lets a reader see how two texts under one password differ."},
		{"editor", text(&s.Editor), "editor", "EDITOR", "", "The editor of `drover vault`, instead of `$EDITOR`."},
		{"vault_id_match", boolean(&s.VaultIDMatch), "vault_id_match", "VAULT_ID_MATCH", "false", "Try only the password whose label matches."},

		{"fact_caching", choice(&s.FactCache, "memory", "jsonfile"), "fact_caching", "CACHE_PLUGIN", "memory", "Where facts are kept: `memory` or `jsonfile`."},
		{"fact_caching_connection", path(&s.FactCacheDir), "fact_caching_connection", "CACHE_PLUGIN_CONNECTION", "", "The folder for `jsonfile`."},
		{"fact_caching_prefix", text(&s.FactCachePrefix), "fact_caching_prefix", "CACHE_PLUGIN_PREFIX", "", "What its files' names begin with."},
		{"fact_caching_timeout", seconds(&s.FactCacheTimeout), "fact_caching_timeout", "CACHE_PLUGIN_TIMEOUT", "86400", "Seconds that they stay valid; 0 is for ever."},

		{"verbosity", number(&s.Verbosity), "verbosity", "VERBOSITY", "0", "As that many `-v`."},
		{"diff", boolean(&s.Diff), "diff.always", "DIFF_ALWAYS", "false", "Show what changes."},
		{"diff_context", number(&s.DiffContext), "diff.context", "DIFF_CONTEXT", "3", "Lines shown around a change."},
		{"max_diff_size", number(&s.MaxDiffSize), "max_diff_size", "MAX_DIFF_SIZE", "104448", "Bytes of the largest text whose changes are shown; 0 is no limit."},
		{"result_format", choice(&s.ResultFormat, "json", "yaml"), "callback_result_format", "CALLBACK_RESULT_FORMAT", "json", "How results are printed: `json` or `yaml`."},
		{"stdout_callback", text(&s.StdoutCallback), "stdout_callback", "STDOUT_CALLBACK", "default", "The shape of output: `default`, `yaml`, `minimal`, `oneline`, `json`, or a [Python callback](callbacks.md#python-callbacks)."},
		{"bin_ansible_callbacks", boolean(&s.AdHocCallbacks), "bin_ansible_callbacks", "LOAD_CALLBACK_PLUGINS", "false", "`drover adhoc` takes that shape too."},
		{"callbacks_enabled", list(&s.Callbacks), "callbacks_enabled", "CALLBACKS_ENABLED", "", "The [callbacks](callbacks.md) that follow each run."},
		{"callback_timeout", seconds(&s.CallbackTimeout), "", "DROVER_CALLBACK_TIMEOUT", "10", "Seconds that drover waits for them after a run."},
		{"callback_plugins", paths(&s.CallbackPlugins, ":"), "callback_plugins", "CALLBACK_PLUGINS", "$ANSIBLE_HOME/plugins/callback:/usr/share/ansible/plugins/callback", "Folders of [Python callbacks](callbacks.md#python-callbacks)."},
		{"json_indent", number(&s.JSONIndent), "json_indent", "JSON_INDENT", "4", "The indent under `stdout_callback = json`. 0 gives one line."},
		{"vars_plugins", paths(&s.VarsPlugins, ":"), "vars_plugins", "VARS_PLUGINS", "$ANSIBLE_HOME/plugins/vars:/usr/share/ansible/plugins/vars", "Folders of [Python vars plugins](inventory.md#vars-plugins)."},
		{"vars_plugins_enabled", list(&s.VarsEnabled), "vars_plugins_enabled", "VARS_ENABLED", "host_group_vars", "Those that need enabling, weakest first. `host_group_vars` stands for `group_vars` and `host_vars`."},
		{"display_ok_hosts", boolean(&s.DisplayOK), "display_ok_hosts", "DISPLAY_OK_HOSTS", "true", "Show results that changed nothing."},
		{"display_skipped_hosts", boolean(&s.DisplaySkipped), "display_skipped_hosts", "DISPLAY_SKIPPED_HOSTS", "true", "Show skipped tasks."},
		{"display_included_hosts", boolean(&s.DisplayIncluded), "display_included_hosts", "DISPLAY_INCLUDED_HOSTS", "true", "Show which hosts an include is for."},
		{"display_included_vars", boolean(&s.DisplayIncludedVars), "", "", "false", "With `-v`, show what `include_vars` read, as written, unless a file is vaulted."},
		{"display_failed_stderr", boolean(&s.DisplayFailedStderr), "display_failed_stderr", "DISPLAY_FAILED_STDERR", "false", "Write failures to standard error."},
		{"check_mode_markers", boolean(&s.CheckModeMarkers), "check_mode_markers", "CHECK_MODE_MARKERS", "false", "Mark a `--check` run as one."},
		{"show_custom_stats", boolean(&s.ShowCustomStats), "show_custom_stats", "SHOW_CUSTOM_STATS", "false", "Print what `set_stats` gathered."},
		{"show_task_path_on_failure", boolean(&s.ShowTaskPathOnFailure), "show_task_path_on_failure", "SHOW_TASK_PATH_ON_FAILURE", "false", "Print a failed task's file and line."},
		{"nocolor", boolean(&s.NoColor), "nocolor", "NOCOLOR", "false", "No colour. `NO_COLOR` sets this too."},
		{"force_color", boolean(&s.ForceColor), "force_color", "FORCE_COLOR", "false", "Colour even in a pipe."},
		{"log_path", path(&s.LogPath), "log_path", "LOG_PATH", "", "A file that output is also appended to."},
		{"retry_files_enabled", boolean(&s.RetryFiles), "retry_files_enabled", "RETRY_FILES_ENABLED", "false", "List the hosts that failed in `PLAYBOOK.retry`."},
		{"retry_files_save_path", path(&s.RetryFilesDir), "retry_files_save_path", "RETRY_FILES_SAVE_PATH", "", "The folder for that file, if not the playbook's."},
	}
}

// A refusal is a setting of Ansible's that would change results and that drover
// lacks. It may still be given one of the values that describe what drover does.
type refusal struct {
	ini, env string
	accepted []string
	remedy   string
}

func refusals() []refusal {
	off := []string{"false"}
	return []refusal{
		{"jinja2_extensions", "JINJA2_EXTENSIONS", nil, "write templates without extensions"},
		{"precedence", "PRECEDENCE", []string{"all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play"}, "order groups with ansible_group_priority"},
		{"playbook_vars_root", "PLAYBOOK_VARS_ROOT", []string{"top"}, "keep group_vars and host_vars beside the playbook that you run"},
		{"yaml_valid_extensions", "YAML_FILENAME_EXT", []string{".yml,.yaml,.json"}, "end variable files in .yml, .yaml, .json or .toml"},
		{"executable", "EXECUTABLE", []string{"/bin/sh"}, "give shell tasks an executable, through module_defaults if many need it"},
		{"enable_task_debugger", "ENABLE_TASK_DEBUGGER", off, "go through a play with --step"},
		{"ssh_connection.ssh_executable", "SSH_EXECUTABLE", []string{"ssh", "/usr/bin/ssh"}, "reach hosts through a ProxyCommand in ssh_args"},
		{"ssh_connection.pkcs11_provider", "PKCS11_PROVIDER", nil, "add the token to your agent with ssh-add -s"},
		{"", "PRIVATE_KEY", nil, "set private_key_file, or add the key to your agent"},
		{"sudo_become_plugin.user su_become_plugin.user", "SUDO_USER SU_USER", []string{"root"}, "set become_user"},
		{"sudo_become_plugin.executable su_become_plugin.executable", "SUDO_EXE SU_EXE", nil, "set become_exe"},
		{"sudo_become_plugin.flags su_become_plugin.flags", "SUDO_FLAGS SU_FLAGS", nil, "set become_flags"},
		{"sudo_become_plugin.password su_become_plugin.password", "SUDO_PASS SU_PASS", nil, "set become_password_file"},
		{"sudo_become_plugin.chdir", "SUDO_CHDIR", nil, "give commands a chdir"},
	}
}
