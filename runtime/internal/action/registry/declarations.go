package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/sdk/abi"
)

// A declaration is all that the core knows of an action. Those that it runs itself are
// declared in full, and the built-in plugins only by what their modules do not say.
type declaration struct {
	core   bool // the loader or package task carries it out
	traits trait.Set
	doc    string
	args   []abi.Arg

	open       bool   // takes any other argument too
	expression string // the argument that is an expression
	conditions string // the argument that is conditions, as for when
	freeForm   string // the argument that bare text goes to
	required   string // the argument that the loader insists on
	check      func(args value.Dict) error
	// ignores says that in YAML Ansible accepts other arguments, and makes no use of
	// them: those in idle, or any if that is nil.
	ignores bool
	idle    []string

	names       []string // of args, with their aliases; nil if it is open
	unevaluated []any    // expression and conditions
}

var declared = func() map[string]*declaration {
	all := declarations()
	for _, d := range all {
		if name := cmp.Or(d.expression, d.conditions); name != "" {
			d.unevaluated = []any{name}
		}
		for _, arg := range d.args {
			if !d.open {
				d.names = append(append(d.names, arg.Name), arg.Aliases...)
			}
		}
	}
	return all
}()

func declarations() map[string]*declaration {
	const command = trait.TakesCommand | trait.PrintsCommand
	const local = trait.Computes | trait.NoAsync
	of := func(t abi.Type) func(name, doc string, aliases ...string) abi.Arg {
		return func(name, doc string, aliases ...string) abi.Arg {
			return abi.Arg{Name: name, Type: t, Doc: doc, Aliases: aliases}
		}
	}
	text, flag, number, list, dict, raw := of(abi.TypeString), of(abi.TypeBool), of(abi.TypeInt), of(abi.TypeList), of(abi.TypeDict), of(abi.TypeRaw)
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
	return map[string]*declaration{
		"add_host": {
			core: true, traits: local | trait.RunsOnce | trait.AddsHosts | trait.Regroups, open: true,
			doc: "Adds a host to the inventory for the rest of the run. Other arguments become its variables.",
			args: []abi.Arg{
				text("name", "The host, with :port if need be.", "host", "hostname"),
				list("groups", "The groups that it joins.", "group", "groupname"),
			},
		},
		"assert": {
			core: true, traits: local | trait.Stops, required: "that", conditions: "that",
			doc: "Fails unless some conditions hold.",
			args: []abi.Arg{
				list("that", "The conditions, as for when."),
				raw("fail_msg", "What to say if one does not hold.", "msg"),
				raw("success_msg", "What to say if all do."),
				flag("quiet", "Don't show the result of a success."),
			},
		},
		"async_status": {
			core: true, traits: trait.ReportsJob,
			doc: "Reports on a task that was started with async.",
			args: []abi.Arg{
				text("jid", "The job's id, from that task's result."),
				text("mode", "status, the default; or cleanup, which deletes the job's files."),
			},
		},
		"debug": {
			core: true, traits: local | trait.Shows, expression: "var",
			doc: "Shows a message or a value.",
			args: []abi.Arg{
				raw("msg", "The message."),
				text("var", "An expression to show with its value, in place of msg."),
				number("verbosity", "Show it only with at least this many -v."),
			},
		},
		"fail": {
			core: true, traits: local | trait.Stops,
			doc:  "Fails the task.",
			args: []abi.Arg{raw("msg", "The reason.")},
		},
		"group_by": {
			core: true, traits: local | trait.Regroups,
			doc: "Puts the host in a group for the rest of the run.",
			args: []abi.Arg{
				text("key", "The group's name."),
				list("parents", "The groups that it belongs to, if not just all."),
			},
		},
		"import_role": {
			core: true, traits: trait.ImportsRole, freeForm: "name",
			doc:  "Puts a role's tasks here when the playbook is loaded.",
			args: role,
		},
		"import_tasks": {
			core: true, traits: trait.ImportsTasks, freeForm: "file",
			doc:  "Puts a file's tasks here when the playbook is loaded.",
			args: []abi.Arg{file},
		},
		"include_role": {
			core: true, traits: local | trait.IncludesRole, freeForm: "name", required: "name",
			doc:  "Runs a role that is chosen when the task is reached.",
			args: append(slices.Clone(role), apply, flag("rescuable", "Whether a missing role or file fails the task, as by default, or else ends the run.")),
		},
		"include_tasks": {
			core: true, traits: local | trait.IncludesTasks, freeForm: "file", required: "file",
			doc:  "Runs a file of tasks that is chosen when the task is reached.",
			args: []abi.Arg{file, apply},
		},
		"include_vars": {
			core: true, traits: local | trait.IncludesVars, freeForm: "file",
			doc: "Reads variables from a file or folder on the controller.",
			args: []abi.Arg{
				text("file", "The file."),
				text("dir", "A folder, whose files are read in order of name."),
				text("name", "One variable to hold them all."),
				number("depth", "How many levels of dir to read; 0 for all."),
				text("files_matching", "A regular expression for the files to read."),
				list("ignore_files", "Regular expressions for the files to pass over."),
				list("extensions", "The endings of the files to read. By default they are yaml, yml, json and toml."),
				flag("ignore_unknown_extensions", "Pass over a file with another ending, rather than fail."),
				text("hash_behaviour", "replace, the default; or merge, which merges a dict into the one that it would replace."),
			},
		},
		"meta": {
			core: true, traits: local | trait.Steers | trait.Stops, freeForm: "action", required: "action", check: checkMeta, ignores: true,
			doc: "trait.Steers the run.",
			args: []abi.Arg{
				text("action", "One of clear_facts, clear_host_errors, end_batch, end_host, end_play, end_role, flush_handlers, "+
					"noop, refresh_inventory and reset_connection. Write it as meta: NAME."),
			},
		},
		"pause": {
			core: true, traits: trait.NoAsync | trait.RunsOnce | trait.Waits,
			doc: "trait.Waits for a time, or for the operator.",
			args: []abi.Arg{
				number("minutes", "How long to wait."),
				number("seconds", "How long to wait."),
				text("prompt", "What to ask. The answer is the result's user_input."),
				flag("echo", "Whether the answer shows as it is typed. By default it does."),
			},
		},
		"set_fact": {
			core: true, traits: local | trait.SetsArguments, open: true,
			doc:  "Sets variables of the host for the rest of the run. Every other argument is one.",
			args: []abi.Arg{flag("cacheable", "Make them facts too, which the fact cache keeps.")},
		},
		"set_stats": {
			core: true, traits: local,
			doc: "Adds figures to the run's statistics.",
			args: []abi.Arg{
				dict("data", "The figures."),
				flag("per_host", "Keep them for each host, not for the run."),
				flag("aggregate", "Add to the earlier values, as by default, or else replace them."),
			},
		},
		"validate_argument_spec": {
			core: true, ignores: true, traits: local,
			doc: "Checks values against an argument specification, as a role's parameters are checked.",
			args: []abi.Arg{
				dict("argument_spec", "The specification."),
				dict("provided_arguments", "The values. One that is not here is taken from the variable of its name."),
				dict("validate_args_context", "What is being checked; it is repeated in the result."),
			},
		},

		"setup":        {traits: trait.GathersFacts},
		"gather_facts": {traits: trait.GathersFacts | trait.RunsFactModules},
		"command":      {traits: command | trait.OneCommand},
		"shell":        {traits: command | trait.OneCommand},
		"raw":          {traits: command, ignores: true},
		"win_command":  {traits: command},
		"win_shell":    {traits: command},
		"synchronize":  {traits: trait.Mirrors},

		"apt":     {traits: trait.Installs},
		"apk":     {traits: trait.Installs},
		"dnf":     {traits: trait.Installs},
		"package": {traits: trait.Installs},
		"pip":     {traits: trait.Installs},

		"find":                {traits: trait.Watches},
		"getent":              {traits: trait.Watches},
		"package_facts":       {traits: trait.Watches},
		"service_facts":       {traits: trait.Watches},
		"slurp":               {traits: trait.Watches},
		"stat":                {traits: trait.Watches},
		"wait_for":            {traits: trait.Watches},
		"wait_for_connection": {traits: trait.Watches},
		// These move the controller's files, which Ansible refuses to do in a job.
		"assemble":  {traits: trait.NoAsync},
		"copy":      {traits: trait.NoAsync | trait.HidesContent},
		"fetch":     {traits: trait.NoAsync, ignores: true},
		"script":    {traits: trait.NoAsync | trait.TakesCommand},
		"template":  {traits: trait.NoAsync, ignores: true, idle: []string{"decrypt", "local_follow", "remote_src"}},
		"unarchive": {traits: trait.NoAsync},
	}
}

func checkMeta(args value.Dict) error {
	known := []string{
		"clear_facts", "clear_host_errors", "end_batch", "end_host", "end_play", "end_role",
		"flush_handlers", "noop", "refresh_inventory", "reset_connection",
	}
	if name, ok := args.At("action").(string); ok && !slices.Contains(known, name) {
		return problem.New("meta cannot %q", name).Fix("use one of %s", strings.Join(known, ", ")).Suggest(name, slices.Values(known))
	}
	return nil
}
