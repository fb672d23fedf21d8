package bridge

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A Vault decrypts the project's files, and keeps the secrets that output hides.
type Vault interface {
	Decrypt(data []byte) ([]byte, error)
	Secrets() *secret.Set
}

// An informant answers what a plugin of any kind may ask: about variables, and vaulted files.
type informant struct {
	lang   *lang.Engine
	reader Vault
	scope  lang.Scope
	// force, if set, evaluates a variable of scope within the expression that called the plugin.
	force func(written any) (any, error)
}

func (in informant) answer(ctx context.Context, need string, details value.Dict) (any, error) {
	path := texts(details.At("path"))
	switch need {
	case "names":
		return value.Strings(slices.Collect(in.view(path).Names())), nil
	case "variable":
		return in.variable(ctx, path, dictAt(details, "overrides"))
	case "decrypt":
		plain, err := in.reader.Decrypt([]byte(value.Str(details.At("text"))))
		if err == nil {
			in.reader.Secrets().Add(string(plain))
			secret.Touch(ctx)
		}
		return base64.StdEncoding.EncodeToString(plain), err
	}
	return nil, problem.New("this kind of plugin cannot ask for %q", need)
}

// view returns the scope at the end of a path of views, such as hostvars and a host's name.
func (in informant) view(path []string) lang.Scope {
	scope := in.scope
	for _, name := range path {
		v, _ := scope.Lookup(name)
		if view, ok := v.(lang.View); ok {
			scope = view.Scope
		}
	}
	return scope
}

// variable evaluates the one at a path, with the variables that the plugin has set. The answer
// lists the names that were read, so that Python knows which other overrides it holds for.
func (in informant) variable(ctx context.Context, path []string, overrides value.Dict) (value.Dict, error) {
	if len(path) == 0 {
		return value.DictOf("absent", true), nil
	}
	scope := in.view(path[:len(path)-1])
	written, ok := scope.Lookup(path[len(path)-1])
	if _, isView := written.(lang.View); isView {
		return value.DictOf("view", true, "reads", []any{}), nil
	} else if !ok {
		return value.DictOf("absent", true, "reads", []any{}), nil
	}
	var answer value.Dict
	var v any
	var err error
	if in.force != nil && len(path) == 1 && overrides.Len() == 0 {
		v, err = in.force(written)
	} else {
		watched := &overridden{Scope: scope, overrides: overrides, read: map[string]bool{}}
		v, err = in.lang.EvalPartly(ctx, written, watched, func(err error) any { return value.DictOf(undefinedKey, err.Error()) })
		answer = answer.Set("reads", value.Strings(slices.Collect(maps.Keys(watched.read))))
	}
	switch {
	case lang.IsUndefined(err):
		return answer.Set("undefined", err.Error()), nil
	case err != nil || v == lang.Omit:
		return answer, err
	}
	return answer.Set("value", v), nil
}

// undefinedKey is the only key of the dict that stands for an undefined member of a value.
const undefinedKey = "\x00undefined"

// overridden is a scope with a plugin's own variables on top. It notes which names are read.
type overridden struct {
	lang.Scope
	overrides value.Dict
	read      map[string]bool
}

func (o *overridden) Lookup(name string) (any, bool) {
	o.read[name] = true
	if v, ok := o.overrides.Get(name); ok {
		return v, true
	}
	return o.Scope.Lookup(name)
}
