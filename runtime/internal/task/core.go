package task

import (
	"iter"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// A coreAction runs on the controller, outside the sandbox.
type coreAction struct {
	run         func(c *call, args value.Dict) (*result, error)
	args        []string
	open        bool  // takes any other argument too
	unevaluated []any // arguments that are expressions
	once        bool  // runs on one host for its whole batch
}

var coreActions map[string]*coreAction

func init() {
	// Not an initialiser, since some of these reach the table again.
	coreActions = map[string]*coreAction{
		"add_host":     {run: addHost, open: true, once: true},
		"assert":       {run: assert, args: []string{"that", "fail_msg", "msg", "success_msg", "quiet"}, unevaluated: []any{"that"}},
		"async_status": {run: asyncStatus, args: []string{"jid", "mode"}},
		"debug":        {run: debug, args: []string{"msg", "var", "verbosity"}, unevaluated: []any{"var"}},
		"fail":         {run: fail, args: []string{"msg"}},
		"group_by":     {run: groupBy, args: []string{"key", "parents"}},
		"include_role": {run: direct, args: []string{
			"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from",
			"public", "allow_duplicates", "rolespec_validate", "apply",
		}},
		"include_tasks": {run: direct, args: []string{"file", "apply"}},
		"include_vars": {run: includeVars, args: []string{
			"file", "dir", "name", "depth", "files_matching", "ignore_files",
			"extensions", "ignore_unknown_extensions", "hash_behaviour",
		}},
		"meta":                   {run: direct, args: []string{"action"}},
		"pause":                  {run: pause, args: []string{"minutes", "seconds", "prompt", "echo"}, once: true},
		"set_fact":               {run: setFact, open: true},
		"set_stats":              {run: setStats, args: []string{"data", "per_host", "aggregate"}},
		"validate_argument_spec": {run: validateSpec, args: []string{"argument_spec", "provided_arguments", "validate_args_context"}},
	}
}

// Core returns the names of a core action's arguments. An open one takes any.
func Core(name string) (args []string, open, ok bool) {
	action, ok := coreActions[name]
	if !ok {
		return nil, false, false
	}
	return action.args, action.open, true
}

// CoreNames lists the core's actions, in no order.
func CoreNames() iter.Seq[string] { return maps.Keys(coreActions) }

// RunsOnce reports whether an action behaves as if it had run_once.
func RunsOnce(name string) bool {
	action, ok := coreActions[name]
	return ok && action.once
}

func (a *coreAction) check(name string, args value.Dict) error {
	if a.open {
		return nil
	}
	for key := range args.All() {
		if arg := value.Str(key); !slices.Contains(a.args, arg) {
			return problem.New("%s has no argument %q", name, arg).Suggest(arg, slices.Values(a.args))
		}
	}
	return nil
}

// direct leaves the work to the engine, which holds the host's cursor.
func direct(c *call, args value.Dict) (*result, error) {
	res := &result{directs: true, args: args}
	switch c.work.Task.Action.Name {
	case "include_tasks":
		res.values = value.DictOf("include", args.At("file"), "include_args", value.Dict{}, "failed", false, "changed", false)
	case "include_role":
		res.values = value.DictOf("include_args", args, "failed", false, "changed", false)
	case "meta":
		if args.At("action") == "reset_connection" {
			_, err := c.outside(Act{}, c.resetConnection)
			return res, err
		}
	}
	return res, nil
}

// first returns the argument under the first of names that was given.
func first(args value.Dict, names ...string) any {
	for _, name := range names {
		if v := args.At(name); v != nil {
			return v
		}
	}
	return nil
}
