package task

import (
	"maps"
	"slices"

	"github.com/drover-run/drover/sdk/abi"
)

// Declarations describes the core's actions as plugins describe theirs, for the
// manual. The imports are among them, though the loader carries those out.
func Declarations() []abi.Declaration {
	docs := coreDocs()
	var all []abi.Declaration
	for _, name := range slices.Sorted(maps.Keys(docs)) {
		_, open, _ := Core(name)
		all = append(all, abi.Declaration{
			Kind: abi.Action, Name: "ansible.builtin." + name, Doc: docs[name].text, Args: docs[name].args, Open: open, CheckMode: true,
		})
	}
	return all
}

type coreDoc struct {
	text string
	args []abi.Arg
}

func coreDocs() map[string]coreDoc {
	of := func(t abi.Type) func(name, doc string, aliases ...string) abi.Arg {
		return func(name, doc string, aliases ...string) abi.Arg {
			return abi.Arg{Name: name, Type: t, Doc: doc, Aliases: aliases}
		}
	}
	text, flag, number, list, dict, raw := of(abi.TypeString), of(abi.TypeBool), of(abi.TypeInt), of(abi.TypeList), of(abi.TypeDict), of(abi.TypeRaw)
	doc := func(text string, args ...abi.Arg) coreDoc { return coreDoc{text, args} }
	file, apply := text("file", "The file of tasks."), dict("apply", "Keywords for each of the included tasks.")
	role := []abi.Arg{
		text("name", "The role.", "role"),
		text("tasks_from", "The file in its tasks folder, if not main."),
		text("vars_from", "The file in its vars folder, if not main."),
		text("defaults_from", "The file in its defaults folder, if not main."),
		text("handlers_from", "The file in its handlers folder, if not main."),
		flag("public", "Whether the rest of the play sees its variables and defaults."),
		flag("allow_duplicates", "Whether it runs although it has run before with the same parameters. By default it does."),
		flag("rolespec_validate", "Whether its parameters are checked by its argument specification. By default they are."),
	}
	return map[string]coreDoc{
		"add_host": doc("Adds a host to the inventory for the rest of the run. Other arguments become its variables.",
			text("name", "The host, with :port if need be.", "host", "hostname"),
			list("groups", "The groups that it joins.", "group", "groupname")),
		"assert": doc("Fails unless some conditions hold.",
			list("that", "The conditions, as for when."),
			raw("fail_msg", "What to say if one does not hold.", "msg"),
			raw("success_msg", "What to say if all do."),
			flag("quiet", "Don't show the result of a success.")),
		"async_status": doc("Reports on a task that was started with async.",
			text("jid", "The job's id, from that task's result."),
			text("mode", "status, the default; or cleanup, which deletes the job's files.")),
		"debug": doc("Shows a message or a value.",
			raw("msg", "The message."),
			text("var", "An expression to show with its value, in place of msg."),
			number("verbosity", "Show it only with at least this many -v.")),
		"fail": doc("Fails the task.", raw("msg", "The reason.")),
		"group_by": doc("Puts the host in a group for the rest of the run.",
			text("key", "The group's name."),
			list("parents", "The groups that it belongs to, if not just all.")),
		"import_role":   doc("Puts a role's tasks here when the playbook is loaded.", role...),
		"import_tasks":  doc("Puts a file's tasks here when the playbook is loaded.", file),
		"include_role":  doc("Runs a role that is chosen when the task is reached.", append(slices.Clone(role), apply)...),
		"include_tasks": doc("Runs a file of tasks that is chosen when the task is reached.", file, apply),
		"include_vars": doc("Reads variables from a file or folder on the controller.",
			text("file", "The file."),
			text("dir", "A folder, whose files are read in order of name."),
			text("name", "One variable to hold them all."),
			number("depth", "How many levels of dir to read; 0 for all."),
			text("files_matching", "A regular expression for the files to read."),
			list("ignore_files", "Regular expressions for the files to pass over."),
			list("extensions", "The endings of the files to read. By default they are yaml, yml, json and toml."),
			flag("ignore_unknown_extensions", "Pass over a file with another ending, rather than fail."),
			text("hash_behaviour", "replace, the default; or merge, which merges a dict into the one that it would replace.")),
		"meta": doc("Steers the run.",
			text("action", "One of clear_facts, clear_host_errors, end_batch, end_host, end_play, end_role, flush_handlers, "+
				"noop, refresh_inventory and reset_connection. Write it as meta: NAME.")),
		"pause": doc("Waits for a time, or for the operator.",
			number("minutes", "How long to wait."),
			number("seconds", "How long to wait."),
			text("prompt", "What to ask. The answer is the result's user_input."),
			flag("echo", "Whether the answer shows as it is typed. By default it does.")),
		"set_fact": doc("Sets variables of the host for the rest of the run. Every other argument is one.",
			flag("cacheable", "Make them facts too, which the fact cache keeps.")),
		"set_stats": doc("Adds figures to the run's statistics.",
			dict("data", "The figures."),
			flag("per_host", "Keep them for each host, not for the run."),
			flag("aggregate", "Add to the earlier values, as by default, or else replace them.")),
		"validate_argument_spec": doc("Checks values against an argument specification, as a role's parameters are checked.",
			dict("argument_spec", "The specification."),
			dict("provided_arguments", "The values. One that is not here is taken from the variable of its name."),
			dict("validate_args_context", "What is being checked; it is repeated in the result.")),
	}
}
