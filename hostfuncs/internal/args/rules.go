package args

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// complete adds defaults and applies the rules. A default excludes nothing, but
// it does satisfy a requirement.
func (s *Schema) complete(values []any) error {
	for _, rule := range s.Rules {
		if rule.Kind == abi.Exclusive && len(rule.Args)-len(s.unset(rule.Args, values)) > 1 {
			return fmt.Errorf("parameters are mutually exclusive: %s", strings.Join(rule.Args, "|"))
		}
	}
	var missing []string
	for i := range s.Args {
		if values[i] == nil {
			values[i] = s.defaults[i]
		}
		if values[i] == nil && s.Args[i].Required {
			missing = append(missing, s.Args[i].Name)
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		return fmt.Errorf("missing required arguments: %s", strings.Join(missing, ", "))
	}
	for _, rule := range s.Rules {
		if err := s.require(rule, values); err != nil {
			return err
		}
	}
	return nil
}

func (s *Schema) unset(names []string, values []any) (missing []string) {
	for _, name := range names {
		if i, ok := s.index[name]; !ok || values[i] == nil {
			missing = append(missing, name)
		}
	}
	return missing
}

func (s *Schema) require(rule abi.Rule, values []any) error {
	missing := s.unset(rule.Args, values)
	switch some, all := len(missing) > 0, len(missing) == len(rule.Args); {
	case !some:
	case rule.Kind == abi.Together && !all:
		return fmt.Errorf("parameters are required together: %s", strings.Join(rule.Args, ", "))
	case rule.Kind == abi.OneOf && all:
		return fmt.Errorf("one of the following is required: %s", strings.Join(rule.Args, ", "))
	case rule.Kind != abi.Requires || len(s.unset([]string{rule.If}, values)) > 0:
	case rule.Is == nil:
		return fmt.Errorf("missing parameter(s) required by '%s': %s", rule.If, strings.Join(missing, ", "))
	case same(rule.Is, values[s.index[rule.If]]):
		return fmt.Errorf("%s is %s but all of the following are missing: %s", rule.If, value.Str(rule.Is), strings.Join(missing, ", "))
	}
	return nil
}

// same compares a scalar from a declaration with an argument's value.
func same(declared, v any) bool {
	switch declared.(type) {
	case string, int, value.Big, bool, float64:
		return value.Equal(declared, v)
	}
	return false
}

func choose(arg *abi.Arg, v any) (any, error) {
	allowed := func(v any) bool {
		return slices.ContainsFunc(arg.Choices, func(choice any) bool { return same(choice, v) })
	}
	if list, ok := v.([]any); ok {
		if wrong := slices.DeleteFunc(slices.Clone(list), allowed); len(wrong) > 0 {
			return nil, fmt.Errorf("value of %s must be one or more of: %s. Got no match for: %s", arg.Name, join(arg.Choices), shown(arg, wrong...))
		}
		return v, nil
	}
	if allowed(v) {
		return v, nil
	}
	// YAML made a boolean of a choice such as yes or off, and conversion a word.
	if v == "True" || v == "False" {
		alike := slices.DeleteFunc(slices.Clone(arg.Choices), func(choice any) bool {
			b, ok := value.Bool(choice)
			return !ok || b != (v == "True")
		})
		if len(alike) == 1 {
			return alike[0], nil
		}
	}
	return nil, problem.New("value of %s must be one of: %s, got: %s", arg.Name, join(arg.Choices), shown(arg, v)).
		Suggest(value.Str(v), slices.Values(texts(arg.Choices)))
}

// shown gives values for a message, unless they are secret.
func shown(arg *abi.Arg, values ...any) string {
	if arg.NoLog || arg.Type == abi.TypeSecret {
		return "********"
	}
	return join(values)
}

func join(values []any) string { return strings.Join(texts(values), ", ") }

func texts(values []any) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = value.Str(v)
	}
	return out
}
