package conform

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

const (
	sampleName    = "sample"
	samplePath    = "/srv/sample"
	sampleContent = "sample\n"
)

// sampleFolder makes the folder that holds every file argument.
func sampleFolder() (string, error) {
	dir, err := os.MkdirTemp("", "drover-plugin-test")
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, sampleName), []byte(sampleContent), 0o600)
}

// takes reports whether the user may give a plugin an argument. One that names a
// file on the controller would let the module reach it.
func takes(d *abi.Declaration, name any) bool {
	i := slices.IndexFunc(d.Args, func(a abi.Arg) bool { return a.Name == name })
	if i < 0 {
		return d.Open && !slices.ContainsFunc(d.Args, func(a abi.Arg) bool { return slices.Contains(a.Aliases, value.Str(name)) })
	}
	return !slices.Contains([]abi.Type{abi.TypeFile, abi.TypeTemplate, abi.TypeScript, abi.TypeDestination}, d.Args[i].Type)
}

// attempts yields sets of arguments, for as long as the plugin refuses them: first
// the fewest, then with paths for text, and then with each optional one in turn.
func (k *kit) attempts(d *abi.Declaration) iter.Seq[value.Dict] {
	const mostOptional = 64
	return func(yield func(value.Dict) bool) {
		if !yield(k.arguments(d, sampleName)) || !yield(k.arguments(d, samplePath)) {
			return
		}
		for _, a := range d.Args[:min(len(d.Args), mostOptional)] {
			if !a.Required && a.Default == nil && a.Refused == "" && !yield(k.arguments(d, sampleName, a.Name)) {
				return
			}
		}
	}
}

// arguments returns the user's, and made-up ones for extra and what else the plugin needs.
func (k *kit) arguments(d *abi.Declaration, text string, extra ...string) (args value.Dict) {
	for name, v := range k.Args.All() {
		if takes(d, name) {
			args = args.Set(name, v)
		}
	}
	given := func(name string) bool { return args.Has(name) }
	give := func(names ...string) {
		for _, a := range d.Args {
			if slices.Contains(names, a.Name) && !given(a.Name) {
				args = args.Set(a.Name, k.sample(a, text))
			}
		}
	}
	give(extra...)
	for _, a := range d.Args {
		if a.Required || slices.Contains(a.Variables, "inventory_hostname") || a.Name == d.FreeForm {
			give(a.Name)
		}
	}
	for _, r := range d.Rules {
		if r.Kind == abi.OneOf && len(r.Args) > 0 && !slices.ContainsFunc(r.Args, given) {
			give(r.Args[0])
		}
	}
	for _, r := range d.Rules {
		if r.Kind == abi.Together && slices.ContainsFunc(r.Args, given) || r.Kind == abi.Requires && applies(d, r, args) {
			give(r.Args...)
		}
	}
	return args
}

// applies reports whether a rule's condition holds, by an argument or its default.
func applies(d *abi.Declaration, r abi.Rule, args value.Dict) bool {
	v := args.At(r.If)
	if i := slices.IndexFunc(d.Args, func(a abi.Arg) bool { return a.Name == r.If }); v == nil && i >= 0 {
		v = d.Args[i].Default
	}
	return v != nil && (r.Is == nil || fmt.Sprint(v) == fmt.Sprint(r.Is))
}

func (k *kit) sample(a abi.Arg, text string) any {
	for _, choice := range a.Choices {
		switch choice.(type) {
		case string, int, bool, float64:
			return choice
		}
	}
	switch a.Type {
	case abi.TypeBool:
		return true
	case abi.TypeInt, abi.TypeFloat:
		return 2
	case abi.TypeList:
		return []any{k.sample(abi.Arg{Name: a.Name, Type: a.Elements}, text)}
	case abi.TypeDict:
		return value.DictOf(sampleName, 1)
	case abi.TypePath:
		return samplePath
	case abi.TypeMode:
		return "0644"
	case abi.TypeDestination:
		return filepath.Join(k.dir, "fetched")
	}
	switch {
	case a.NoLog || a.Type == abi.TypeSecret:
		return "made-up-secret"
	case strings.HasSuffix(a.Name, "url"):
		return "https://sample.invalid/sample"
	}
	return text
}
