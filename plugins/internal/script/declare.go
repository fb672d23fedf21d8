package script

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A plugin is a function, and what the script declared of it.
type plugin struct {
	abi.Declaration
	function   *starlark.Function
	parameters []parameter
}

// A parameter of the function receives one declared argument.
type parameter struct{ name, argument string }

// An argument is what arg returns: a parameter's declaration, in the place of its default.
type argument struct {
	opaque
	declared abi.Arg
}

// addDeclarers adds the functions by which the top level says what the module holds.
func (s *script) addDeclarers(names starlark.StringDict) {
	add := func(name string, declare func(args starlark.Tuple, named []starlark.Tuple) error) {
		names[name] = builtin(name, func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			if s.loaded {
				return nil, errors.New("it can only be called from the top level")
			}
			return starlark.None, declare(args, named)
		})
	}
	add("module", func(args starlark.Tuple, named []starlark.Tuple) error { return fill(&s.manifest, args, named) })
	for kind := range kinds {
		add(string(kind), func(args starlark.Tuple, named []starlark.Tuple) error {
			p, err := newPlugin(kind, args, named)
			s.plugins = append(s.plugins, p)
			return err
		})
	}
	names["arg"] = builtin("arg", newArgument)
}

func newPlugin(kind abi.Kind, args starlark.Tuple, named []starlark.Tuple) (*plugin, error) {
	p := new(plugin)
	if len(args) == 1 {
		p.function, _ = args[0].(*starlark.Function)
	}
	if p.function == nil {
		return nil, sdk.Errorf("it takes one function, and the rest by name").Fix("write " + string(kind) + `(my_function, name="my_name")`)
	}
	if err := fill(&p.Declaration, nil, named); err != nil {
		return nil, err
	}
	p.Kind, p.Name = kind, cmp.Or(p.Name, p.function.Name())
	p.Doc = cmp.Or(p.Doc, strings.Join(strings.Fields(p.function.Doc()), " "))
	return p, p.declareParameters(kinds[kind].leading)
}

// declareParameters makes an argument of each parameter after the leading ones.
func (p *plugin) declareParameters(leading []string) error {
	f, count := p.function, p.function.NumParams()
	if f.HasKwargs() {
		p.Open, count = true, count-1
	}
	if f.HasVarargs() || count-f.NumKwonlyParams() < len(leading) {
		return sdk.Errorf("%s has the wrong parameters", f.Name()).
			Fix(fmt.Sprintf("begin with def %s(%s), and add each argument by name", f.Name(), strings.Join(leading, ", ")))
	}
	var args []abi.Arg
	for i := len(leading); i < count; i++ {
		name, _ := f.Param(i)
		arg, err := declaredBy(f.ParamDefault(i))
		if err != nil {
			return within("the default of "+name, err)
		}
		arg.Name = cmp.Or(arg.Name, unspelled(name))
		args, p.parameters = append(args, arg), append(p.parameters, parameter{name, arg.Name})
	}
	p.Args = append(args, p.Args...)
	return nil
}

// declaredBy returns the argument that a parameter's default stands for. Nil is no default.
func declaredBy(v starlark.Value) (arg abi.Arg, err error) {
	if a, ok := v.(*argument); ok {
		arg = a.declared
	} else if arg.Required = v == nil; !arg.Required {
		arg.Default, err = toValue(v)
	}
	arg.Type = cmp.Or(arg.Type, typeOf(arg.Default))
	return arg, err
}

func typeOf(v any) abi.Type {
	switch v.(type) {
	case string:
		return abi.TypeString
	case bool:
		return abi.TypeBool
	case int:
		return abi.TypeInt
	case float64:
		return abi.TypeFloat
	case []any:
		return abi.TypeList
	case abi.Dict:
		return abi.TypeDict
	}
	return abi.TypeRaw
}

func newArgument(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 1 {
		return nil, fmt.Errorf("got %d arguments without names, want only the type", len(args))
	} else if len(args) == 1 {
		named = append(named, starlark.Tuple{starlark.String("type"), args[0]})
	}
	a := &argument{opaque: "arg"}
	return a, fill(&a.declared, nil, named)
}

// bind names a call's arguments as the function does. One that was not given is None.
func (p *plugin) bind(args abi.Dict) ([]starlark.Tuple, error) {
	named := make([]starlark.Tuple, len(p.parameters))
	places := make(map[string]int, len(p.parameters))
	for i, parameter := range p.parameters {
		named[i], places[parameter.argument] = starlark.Tuple{starlark.String(parameter.name), starlark.None}, i
	}
	for _, pair := range args {
		v, err := fromArgument(pair.Value)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprint(pair.Key)
		if i, ok := places[name]; ok {
			named[i][1] = v
		} else {
			named = append(named, starlark.Tuple{starlark.String(name), v})
		}
	}
	return named, nil
}

// fromArgument makes one handle of a file's name and handle.
func fromArgument(v any) (starlark.Value, error) {
	file, _ := v.(abi.Dict)
	if id, ok := file.At("handle").(abi.Handle); ok {
		name, _ := file.At("name").(string)
		return handle{id: id, name: name}, nil
	}
	return fromValue(v)
}
