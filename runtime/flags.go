package runtime

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

// A journal holds a request as flags of the command, whoever made it. So "drover runs" can
// show any run, and the command and a program can resume each other's.

// A field is one of a request's, as a flag's values. It has none while it is zero.
type field struct {
	get func() []string
	set func(string) error
}

func scalar[T comparable](p *T, parse func(string) (T, error)) field {
	return field{
		get: func() []string {
			if *p == *new(T) {
				return nil
			}
			return []string{fmt.Sprint(*p)}
		},
		set: func(v string) (err error) { *p, err = parse(v); return err },
	}
}

func text(p *string) field { return scalar(p, func(v string) (string, error) { return v, nil }) }
func toggle(p *bool) field { return scalar(p, strconv.ParseBool) }

func list(p *[]string) field {
	return field{func() []string { return *p }, func(v string) error { *p = append(slices.Clip(*p), v); return nil }}
}

// wholeList is one value, in JSON, so that an empty list is not taken for none.
func wholeList(p *[]string) field {
	return field{
		get: func() []string {
			if *p == nil {
				return nil
			}
			encoded, _ := json.Marshal(*p) // strings always can be
			return []string{string(encoded)}
		},
		set: func(v string) error { return json.Unmarshal([]byte(v), p) },
	}
}

// fields has the names that journals use, so none may change.
func (r *Request) fields() map[string]field {
	fields := map[string]field{
		"extra-vars": list(&r.ExtraVars), "plugin": list(&r.Plugins), "approve": list(&r.Approve),
		"limit": text(&r.Limit), "start-at-task": text(&r.StartAtTask), "slice": text(&r.Slice),
		"check": toggle(&r.Check), "step": toggle(&r.Step), "stream": toggle(&r.Stream), "flush-cache": toggle(&r.FlushCache),
		"slice-anyway": toggle(&r.SliceAnyway), "rerun-unknown": toggle(&r.RerunUnknown),
		"hosts": wholeList(&r.Hosts), "max-forks": scalar(&r.MaxForks, strconv.Atoi), "transient": toggle(&r.Transient),
		"output": text(&r.Command.Output), "junit": text(&r.Command.JUnit), "tree": text(&r.Command.Tree),
		"profile": toggle(&r.Command.Profile), "one-line": toggle(&r.Command.OneLine),
	}
	if r.AdHoc != nil {
		fields["background"] = scalar(&r.AdHoc.Background, strconv.Atoi)
	}
	return fields
}

// values returns all that r sets, by flag. A setting that has no flag goes by its own name.
func (r *Request) values() map[string][]string {
	values := map[string][]string{}
	for name, f := range r.fields() {
		values[name] = f.get()
	}
	for name, v := range r.Settings {
		values[cmp.Or(config.FlagFor(name), name)] = v
	}
	return values
}

// flags lists those, the typed ones first.
func (r *Request) flags() (flags []journal.Flag) {
	values := r.values()
	for _, name := range slices.Concat(r.Command.Flags, slices.Sorted(maps.Keys(values))) {
		for _, v := range values[name] {
			flags = append(flags, journal.Flag{Name: name, Value: v})
		}
		delete(values, name)
	}
	return flags
}

// set gives r one flag of a journal. Its Settings must be its own.
func (r *Request) set(f journal.Flag) error {
	if field, ok := r.fields()[f.Name]; ok {
		return field.set(f.Value)
	}
	if config.Given(r.Settings).Set(f.Name, f.Value) {
		return nil
	}
	if exists, _ := config.Lookup(f.Name); exists {
		r.Settings[f.Name] = append(r.Settings[f.Name], f.Value)
	} else if on, err := strconv.ParseBool(f.Value); on || err != nil && f.Value != "" { // an empty or false one asked for nothing
		return errors.New("this drover has no such flag")
	}
	return nil
}
