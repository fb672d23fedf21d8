package task

import (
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
