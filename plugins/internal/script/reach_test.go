package script

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk/abi"
)

// These tests fail when a part of the ABI is out of a script's reach. That messages.go
// lists every message is for the tests of tools/abigen.

func everyMessage() map[string]abi.Named {
	all := map[string]abi.Named{}
	for _, table := range []map[string]func() abi.Op{operations, helpers} {
		for name, create := range table {
			all[name] = create()
		}
	}
	for _, table := range []map[string]func() abi.Named{commands, fromHost} {
		for name, create := range table {
			all[name] = create()
		}
	}
	return all
}

// populate gives every field below v a value that is not zero.
func populate(t *testing.T, v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *abi.Outcome:
		return
	case *time.Time:
		*p = time.Unix(1_700_000_000, 250_000_000)
		return
	case *time.Duration:
		*p = 1500 * time.Millisecond
		return
	case *error:
		*p = &abi.Error{Code: "c", Message: "m", Remedy: "r"}
		return
	case *any:
		*p = []any{nil, true, 1, 0.5, "\xff", abi.Handle(2), abi.DictOf(1, "a")}
		return
	case *abi.Dict:
		*p = abi.DictOf("k", 1)
		return
	}
	switch {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			populate(t, field)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		populate(t, v.Index(0))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(t, v.Elem())
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(7)
	case v.CanUint():
		v.SetUint(7)
	case v.CanFloat():
		v.SetFloat(0.5)
	default:
		t.Fatalf("no sample of a %s", v.Type())
	}
}

func TestAScriptCanReadAndWriteEveryField(t *testing.T) {
	copies := everyMessage()
	for name, m := range everyMessage() {
		populate(t, reflect.ValueOf(m).Elem())
		to := abi.FieldsOf(copies[name])
		for i, f := range abi.FieldsOf(m) {
			source := "x." + spelled(name) + "(" + spelled(f.Name) + "=x." + spelled(f.Name) + ")"
			if _, err := dialect.ParseExpr("", source, 0); err != nil {
				t.Errorf("a script cannot write %s: %v", source, err)
			}
			v, err := newRecord(m, f.Reply).Attr(spelled(f.Name))
			if err == nil && f.Reply {
				err = set(to[i].Pointer, v)
			} else if err == nil {
				err = fill(copies[name], nil, []starlark.Tuple{{starlark.String(spelled(f.Name)), v}})
			}
			if err != nil {
				t.Errorf("%s: %s: %v", name, f.Name, err)
			}
		}
		if !reflect.DeepEqual(copies[name], m) {
			t.Errorf("through a script, %+v became %+v", m, copies[name])
		}
	}
}

func TestEveryMessageOfTheHostsReachesAScript(t *testing.T) {
	// What stands for each field of the messages that begin no plugin's call.
	others := map[string]string{"describe": "script, file", "cancel": "nothing", "report": "events, halted"}
	for name, create := range fromHost {
		_, isKind := kinds[abi.Kind(name)]
		if fields := listed(fieldsOf(create(), false)); !isKind && others[name] != fields {
			t.Errorf("no script is given the message %s, or not all of %s", name, fields)
		}
	}
}

func TestNoNameHidesAnother(t *testing.T) {
	own := map[abi.Kind][]string{abi.Action: {"name"}, abi.Strategy: {"play", "next", "left", "halted"}, abi.Callback: {"events"}}
	distinct := func(what string, lists ...[]string) {
		names := slices.Concat(lists...)
		slices.Sort(names)
		for i := 1; i < len(names); i++ {
			if names[i] == names[i-1] {
				t.Errorf("%s has two things called %s", what, names[i])
			}
		}
	}
	for kind := range kinds {
		start := newRecord(fromHost[string(kind)](), false)
		distinct("the call of a "+string(kind), own[kind], spelledKeys(methods), spelledKeys(operations), spelledKeys(commands), start.AttrNames())
	}
	for name, m := range everyMessage() {
		if op, ok := m.(abi.Op); ok {
			distinct(name, newRecord(op, false).AttrNames(), []string{ignoreKeyword, changedKeyword})
			distinct("the reply to "+name, newRecord(op, true).AttrNames())
		}
	}
	distinct("a strategy's host", new(member).AttrNames())
}

// Scripts give a message's first fields by position, so their order is part of the interface.
func TestFirstFieldsKeepTheirPlaces(t *testing.T) {
	released, err := os.ReadFile("testdata/positions.txt")
	if err != nil {
		t.Fatal(err)
	}
	all := everyMessage()
	for line := range strings.Lines(string(released)) {
		name, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		if got := listed(fieldsOf(all[name], false)); !strings.HasPrefix(got+",", want+",") {
			t.Errorf("%s must begin with %s, and has %s", name, want, got)
		}
	}
}
