package args

import (
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/sdk/abi"
)

func schema(t *testing.T) *Schema {
	t.Helper()
	s, err := Compile(&abi.Declaration{Kind: abi.Action, Name: "acme.demo", FreeForm: "s", Args: []abi.Arg{
		{Name: "s", Type: abi.TypeString, Aliases: []string{"text"}},
		{Name: "b", Type: abi.TypeBool}, {Name: "i", Type: abi.TypeInt}, {Name: "f", Type: abi.TypeFloat}, {Name: "d", Type: abi.TypeDict},
		{Name: "l", Type: abi.TypeList, Elements: abi.TypeString}, {Name: "n", Type: abi.TypeList, Elements: abi.TypeInt},
		{Name: "c", Type: abi.TypeString, Choices: []any{"yes", "no", "safe"}},
		{Name: "m", Type: abi.TypeList, Elements: abi.TypeString, Choices: []any{"a", "b"}},
		{Name: "mode", Type: abi.TypeMode}, {Name: "pin", Type: abi.TypeInt, NoLog: true}, {Name: "seuser", Refused: "no SELinux"},
		{Name: "state", Type: abi.TypeString, Default: "present"}, {Name: "user"}, {Name: "password"},
	}, Rules: []abi.Rule{
		{Kind: abi.Exclusive, Args: []string{"state", "mode"}}, {Kind: abi.Together, Args: []string{"user", "password"}},
		{Kind: abi.Requires, If: "state", Is: "link", Args: []string{"s"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t *testing.T, yaml string) value.Dict {
	t.Helper()
	v, err := yamldata.Decode([]byte("{" + yaml + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return v.(value.Dict)
}

// The conversions are those that ansible-core 2.20 makes of the same input.
func TestBind(t *testing.T) {
	s := schema(t)
	for given, want := range map[string]string{
		`s: 1`: `'1'`, `s: 1.5`: `'1.5'`, `s: true`: `'True'`, `s: [1, a]`: `"[1, 'a']"`, `text: x`: `'x'`, `_raw_params: x`: `'x'`,
		`text: x, s: y`: `'x'`, `s: y, text: x`: `'x'`,
		`b: "Yes"`: `True`, `b: "off"`: `False`, `b: 0.0`: `False`, `b: " yes "`: `True`,
		`i: " 7 "`: `7`, `i: "7.0"`: `7`, `i: 7.0`: `7`, `i: "010"`: `10`, `i: 0`: `0`,
		`f: "1.5"`: `1.5`, `f: 2`: `2.0`,
		`l: "a, b"`: `['a', ' b']`, `l: ""`: `['']`, `l: 3`: `['3']`, `l: [1, null]`: `['1', '']`, `n: "1,2"`: `[1, 2]`,
		`d: '{"a": 1}'`: `{'a': 1}`, `d: 'a=1, b="x y"'`: `{'a': '1', 'b': 'x y'}`,
		`c: true`: `'yes'`, `c: false`: `'no'`, `m: "a,b"`: `['a', 'b']`,
		`mode: 0644`: `'0644'`, `mode: 644`: `'01204'`, `mode: u+x`: `'u+x'`,
		`state: null, seuser: null`: `'present'`,
	} {
		args := parse(t, given)
		bound, err := s.Bind(args)
		if got := value.Repr(bound.Values[s.index[args.Keys()[0].(string)]]); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := schema(t)
	for given, want := range map[string]string{
		`b: maybe`:             "argument 'b' is of type str and we were unable to convert to bool",
		`b: 2`:                 "unable to convert to bool",
		`i: 7.5`:               "unable to convert to int",
		`i: "0x10"`:            "unable to convert to int",
		`i: ""`:                "unable to convert to int",
		`l: {a: 1}`:            "unable to convert to list",
		`n: [x]`:               "unable to convert to int",
		`d: a`:                 "unable to convert to dict",
		`d: ""`:                "unable to convert to dict",
		`c: Safe`:              "value of c must be one of: yes, no, safe, got: Safe",
		`m: "a,c"`:             "value of m must be one or more of: a, b. Got no match for: c",
		`pin: hunter2`:         "to int: ********",
		`seuser: x`:            `demo does not support the argument "seuser": no SELinux`,
		`stat: x`:              "Unsupported parameters for (demo) module: stat\n  fix: did you mean \"state\"?",
		`state: x, mode: 1`:    "parameters are mutually exclusive: state|mode",
		`user: x`:              "parameters are required together: user, password",
		`state: link`:          "state is link but all of the following are missing: s",
		`s: a, _raw_params: b`: "s is given twice",
	} {
		if _, err := s.Bind(parse(t, given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", given, err, want)
		}
	}
}

func TestCheckLeavesTemplatesForLater(t *testing.T) {
	constant := func(v any) bool { return v != "T" }
	for given, ok := range map[string]bool{
		`i: T`: true, `seuser: T`: true, `state: T, mode: T`: true, `user: x`: true, `i: x`: false, `seuser: x`: false, `stat: T`: false,
	} {
		if err := schema(t).Check(parse(t, given), constant); (err == nil) != ok {
			t.Errorf("%s: got %v", given, err)
		}
	}
}
