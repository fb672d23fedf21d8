package task

import "github.com/drover-run/drover/internal/value"

// A performer carries out one of the core actions that the registry declares.
type performer func(x *execution, args value.Dict) (*result, error)

var performers map[string]performer

func init() {
	// Not an initialiser, since some actions reach the table again.
	performers = map[string]performer{
		"add_host":               addHost,
		"assert":                 assert,
		"async_status":           asyncStatus,
		"debug":                  debug,
		"fail":                   fail,
		"group_by":               groupBy,
		"include_role":           includeRole,
		"include_tasks":          includeTasks,
		"include_vars":           includeVars,
		"meta":                   meta,
		"pause":                  pause,
		"set_fact":               setFact,
		"set_stats":              setStats,
		"validate_argument_spec": validateSpec,
	}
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
