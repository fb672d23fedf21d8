package task

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// These actions leave their work to the engine, which holds the host's cursor.

func includeTasks(_ *execution, args value.Dict) (*result, error) {
	return &result{directs: true, args: args, values: value.DictOf("include", args.At("file"), "include_args", value.Dict{}, "failed", false, "changed", false)}, nil
}

func includeRole(_ *execution, args value.Dict) (*result, error) {
	return &result{directs: true, args: args, values: value.DictOf("include_args", args, "failed", false, "changed", false)}, nil
}

func meta(x *execution, args value.Dict) (_ *result, err error) {
	if args.At("action") == "reset_connection" {
		_, err = x.outside(Act{}, x.resetConnection)
	}
	return &result{directs: true, args: args}, err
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
