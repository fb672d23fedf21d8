package task

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
)

// validateSpec checks variables against a role's argument specification. It only
// judges them: defaults and conversions do not reach the role.
func validateSpec(x *execution, args value.Dict) (*result, error) {
	if !args.Has("argument_spec") {
		return nil, problem.New("missing required arguments: argument_spec")
	}
	spec := x.eval.Dict("argument_spec", args.At("argument_spec"))
	var given value.Dict
	for name := range spec.All() {
		written, ok := x.eval.Scope.Lookup(value.Str(name))
		if !ok {
			continue
		}
		v, err := x.runner.Lang.Eval(x.ctx, written, x.eval.Scope)
		if err != nil {
			return nil, err
		}
		if v != lang.Omit {
			given = given.Set(name, v)
		}
	}
	given = given.Merge(x.eval.Dict("provided_arguments", args.At("provided_arguments")))

	x.concealOptions(spec, given)
	var faults specFaults
	faults.options(spec, given, "")
	values := value.DictOf("validate_args_context", orElse(args.At("validate_args_context"), value.Dict{}))
	if len(faults) == 0 {
		return &result{values: values.Set("msg", "The arg spec validation passed")}, nil
	}
	return &result{values: values.Merge(value.DictOf(
		"failed", true, "msg", "Validation of arguments failed:\n"+strings.Join(faults, "\n"),
		"argument_spec_data", spec, "argument_errors", value.Strings(faults)))}, nil
}

// concealOptions makes a secret of each value whose option has no_log.
func (x *execution) concealOptions(spec, given value.Dict) {
	for name, entry := range spec.All() {
		option, _ := entry.(value.Dict)
		hidden, _ := value.Bool(option.At("no_log"))
		inner, _ := option.At("options").(value.Dict)
		for _, spelling := range append(texts(option.At("aliases")), value.Str(name)) {
			v := given.At(spelling)
			if hidden && v != nil {
				x.runner.Reader.Secrets().AddValue(v)
			}
			elements, isList := value.List(v)
			if !isList {
				elements = []any{v}
			}
			for _, element := range elements {
				if nested, ok := element.(value.Dict); ok {
					x.concealOptions(inner, nested)
				}
			}
		}
	}
}

type specFaults []string

func (f *specFaults) add(within, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if within != "" {
		text += " found in " + within
	}
	*f = append(*f, text)
}

// options checks one level of arguments, and returns them under their own names,
// with defaults.
func (f *specFaults) options(spec, given value.Dict, within string) value.Dict {
	var known, missing []string
	var named value.Dict
	for key, entry := range spec.All() {
		name := value.Str(key)
		option, _ := entry.(value.Dict)
		spellings := append([]string{name}, texts(option.At("aliases"))...)
		known = append(known, spellings...)
		if v := first(given, spellings...); v == nil && option.At("default") != nil && slices.ContainsFunc(spellings, has(given)) {
			named = named.Set(name, nil) // an explicit null does not take the default, and has to fit the type
		} else if v = orElse(v, option.At("default")); v != nil {
			named = named.Set(name, v)
		} else if required, _ := value.Bool(option.At("required")); required && !slices.ContainsFunc(spellings, has(given)) {
			missing = append(missing, name)
		} else if required {
			named = named.Set(name, nil)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		f.add(within, "missing required arguments: %s", strings.Join(missing, ", "))
	}
	for name, v := range named.All() {
		option, _ := spec.At(name).(value.Dict)
		f.option(value.Str(name), option, v, within)
	}
	if unknown := slices.DeleteFunc(texts(given.Keys()), func(name string) bool { return slices.Contains(known, name) }); len(unknown) > 0 {
		slices.Sort(known)
		slices.Sort(unknown)
		if within != "" {
			for i, name := range unknown {
				unknown[i] = strings.ReplaceAll(within, " -> ", ".") + "." + name
			}
		}
		f.add("", "%s. Supported parameters include: %s.", strings.Join(unknown, ", "), strings.Join(known, ", "))
	}
	return named
}

func (f *specFaults) option(name string, option value.Dict, given any, within string) {
	kind := value.Str(orElse(option.At("type"), "str"))
	v, ok := convert(given, kind)
	if !ok {
		f.add(within, "argument '%s' is of type %s and we were unable to convert to %s", name, value.TypeName(given), kind)
		return
	}
	elements := []any{v}
	if list, isList := v.([]any); isList && kind == "list" {
		elements, kind = list, value.Str(orElse(option.At("elements"), "raw"))
	}
	choices, limited := value.List(option.At("choices"))
	for _, element := range elements {
		v, ok := convert(element, kind)
		if !ok {
			f.add(within, "Elements value for option '%s' is of type %s and we were unable to convert to %s", name, value.TypeName(element), kind)
			continue
		}
		if limited && !slices.ContainsFunc(choices, func(choice any) bool { return chooses(v, choice) }) {
			f.add(within, "value of %s must be one of: %s, got: %s", name, strings.Join(texts(choices), ", "), value.Str(v))
		}
		nested, isDict := v.(value.Dict)
		if spec, ok := option.At("options").(value.Dict); ok && isDict {
			inner := strings.TrimPrefix(within+" -> "+name, " -> ")
			f.relations(option, nested, f.options(spec, nested, inner), inner)
		}
	}
}

// chooses allows for YAML having read a choice such as yes as a boolean.
func chooses(v, choice any) bool {
	if v == "True" || v == "False" {
		b, ok := value.Bool(choice)
		return ok && b == (v == "True")
	}
	return value.Equal(v, choice)
}

// relations checks the rules that tie a dict's options to each other.
func (f *specFaults) relations(option, given, named value.Dict, within string) {
	groups := func(rule string) []any {
		list, _ := value.List(option.At(rule))
		return list
	}
	absent := func(d value.Dict, names []string) []string { return slices.DeleteFunc(slices.Clone(names), has(d)) }
	for _, group := range groups("mutually_exclusive") {
		if names := texts(group); len(names)-len(absent(given, names)) > 1 {
			f.add(within, "parameters are mutually exclusive: %s", strings.Join(names, "|"))
		}
	}
	for _, group := range groups("required_together") {
		if names := texts(group); len(absent(named, names))%max(len(names), 1) != 0 {
			f.add(within, "parameters are required together: %s", strings.Join(names, ", "))
		}
	}
	for _, group := range groups("required_one_of") {
		if names := texts(group); len(absent(named, names)) == len(names) {
			f.add(within, "one of the following is required: %s", strings.Join(names, ", "))
		}
	}
	for _, group := range groups("required_if") {
		rule, _ := value.List(group)
		if len(rule) < 3 || !value.Equal(named.At(rule[0]), rule[1]) {
			continue
		}
		names, quantity := texts(rule[2]), "all"
		if len(rule) > 3 && value.Truthy(rule[3]) {
			quantity = "any"
		}
		if missing := absent(named, names); len(missing) == len(names) || quantity == "all" && len(missing) > 0 {
			f.add(within, "%v is %s but %s of the following are missing: %s", rule[0], value.Str(rule[1]), quantity, strings.Join(missing, ", "))
		}
	}
	requiredBy, _ := option.At("required_by").(value.Dict)
	for name, others := range requiredBy.All() {
		if missing := absent(named, texts(others)); named.Has(name) && len(missing) > 0 {
			f.add(within, "missing parameter(s) required by '%v': %s", name, strings.Join(missing, ", "))
		}
	}
}

func has(d value.Dict) func(name string) bool { return func(name string) bool { return d.Has(name) } }

// texts reads nothing, one name or a list of them.
func texts(v any) []string {
	list, ok := value.List(v)
	if !ok && v != nil {
		list = []any{v}
	}
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = value.Str(item)
	}
	return names
}

// convert gives v as one of a specification's types, if it can be one.
func convert(v any, kind string) (any, bool) {
	text, isText := v.(string)
	switch kind {
	case "raw":
		return v, true
	case "str", "path":
		return value.Str(orElse(v, "")), true
	case "bool":
		return value.Bool(v)
	case "int":
		if _, isBool := v.(bool); isBool {
			return v, true // as in Python
		}
		return value.Int(v)
	case "float":
		f, err := strconv.ParseFloat(value.Str(v), 64)
		return f, err == nil
	case "bytes", "bits":
		_, err := strconv.ParseFloat(strings.TrimRight(value.Str(v), " BbKkMmGgTtPpEeZzYy"), 64)
		return v, err == nil
	case "json", "jsonarg":
		_, isNumber := value.Number(v)
		return v, v != nil && !isNumber
	case "list":
		if list, ok := value.List(v); ok {
			return list, true
		}
		_, isDict := v.(value.Dict)
		return value.Strings(strings.Split(value.Str(v), ",")), v != nil && !isDict
	case "dict":
		if isText {
			return parseDict(text)
		}
		d, ok := v.(value.Dict)
		return d, ok
	}
	return nil, false
}

// parseDict reads JSON, a Python dict, or pairs such as "a=1, b=2".
func parseDict(text string) (any, bool) {
	if strings.HasPrefix(text, "{") {
		v, err := pyjson.Decode([]byte(text))
		if err != nil {
			v, _ = inventory.PythonLiteral(text)
		}
		d, ok := v.(value.Dict)
		return d, ok
	}
	var d value.Dict
	for pair := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		key, v, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, false
		}
		d = d.Set(key, v)
	}
	return d, d.Len() > 0
}
