package library

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// The names are those that ansible-doc lists for ansible.builtin.
func TestEveryBuiltinExistsUnderEachName(t *testing.T) {
	t.Parallel()
	s, err := plugins()
	if err != nil {
		t.Fatal(err)
	}
	lib := New(Options{Plugins: s.Filters()})
	for kind, path := range map[lang.Kind]string{lang.Filter: "testdata/filters.list", lang.Test: "testdata/tests.list"} {
		listed := slices.Collect(lib.Names(kind))
		for name := range strings.FieldsSeq(readFile(t, path)) {
			for _, prefix := range []string{"", "ansible.builtin.", "ansible.legacy."} {
				if _, ok := lib.Find(kind, prefix+name); !ok {
					t.Errorf("there is no %s %s", kind, prefix+name)
				}
			}
			if _, ok := lib.Find(kind, "acme.tools."+name); ok || !slices.Contains(listed, name) {
				t.Errorf("%s %s: found in another collection, or not among the names", kind, name)
			}
		}
	}
}

// These are the differences that docs/filters.md lists.
func TestDifferencesFromAnsible(t *testing.T) {
	t.Parallel()
	newBench(t, Options{}).check(t, `
		['c', 'a', 'b', 'a'] | union(['d']) ⟹ ['c', 'a', 'b', 'd']
		['c', 'a'] | symmetric_difference(['b', 'a']) ⟹ ['c', 'b']
		[fruit, fruit] | to_yaml ⟹ '- {Fig: 3, apple: 2, pear: 1}\n- {Fig: 3, apple: 2, pear: 1}\n'
		'a.b' | splitext | type_debug ⟹ 'list'
		[{'<' | safe: 1} | first | e, '<' | safe | type_debug] ⟹ ['&lt;', 'str']
		'' is version('1') ⟹ error version value cannot be empty
		'1' is version('') ⟹ error to compare against cannot be empty
		'a' | vault('s', wrap_object=true) ⟹ error wrap_object is not supported
		1 | to_yaml(canonical=true) ⟹ error unsupported argument "canonical"
		1 | to_json(profile='legacy') ⟹ error unsupported argument "profile"
		'a' | regex_search('a', ignore_case=true) ⟹ error did you mean "ignorecase"
		'a' | comment(decorator='x') ⟹ error decorator
		1 | human_readable(unit='x') ⟹ error unit cannot be "x"
		'a' | center(2**64) ⟹ error 64 bits
		'99999999999999999999x' | int ⟹ 0
		'::/0' | ipaddr('size') ⟹ '340282366920938463463374607431768211456'
		'10.1.0.0/16' | ansible.netcommon.ipsubnet(8, 0) ⟹ error cannot be divided
		['1.2.3.4', '1.2.3.0/24', '0.0.0.0/0', '2.0.0.0', '::1', 'x'] | select('ansible.utils.in_network', '1.0.0.0/8') ⟹ ['1.2.3.4', '1.2.3.0/24']
		holed | reverse | first ⟹ 3
		partly | combine({'bad': 2}) ⟹ {'good': 1, 'bad': 2}
		shop | json_query('[sort_by(people, &age)[].name, sum(people[].age)]') ⟹ [['b', 'c', 'a'], 110]
	`)
}

// The hashes are those of Python's bcrypt module.
func TestBcrypt(t *testing.T) {
	t.Parallel()
	newBench(t, Options{}).check(t, `
		'x' | password_hash('bcrypt', 'abcdefghijklmnopqrstuv', rounds=4) ⟹ '$2b$04$abcdefghijklmnopqrstuuPp7HPfoAs8I2dCQCQ/fW7zEJv8I8C8e'
		'' | password_hash('blowfish', '....................9.', rounds=5, ident='2a') ⟹ '$2a$05$....................9.ZjzPEvIl3.PiCI0SX0futZE7rsckehO'
		('é' * 40) | password_hash('bcrypt', 'abcdefghijklmnopqrstuu', rounds=4, ident='2y') ⟹ '$2y$04$abcdefghijklmnopqrstuuKiIlCeXB6chNXkLyAo8C7XcLPzh6zUe'
		'x' | password_hash('bcrypt', rounds=4) | length ⟹ 60
		'x' | password_hash('bcrypt', 'short') ⟹ error the salt has 5 characters
	`)
}

func TestLimits(t *testing.T) {
	t.Parallel()
	newBench(t, Options{}).check(t, `
		range(100) | product(repeat=5) ⟹ error 5000000 items
		[1] | product(repeat=10**9) ⟹ error 5000000 items
		range(1000) | product(range(1000), [1], repeat=1000) ⟹ error 5000000 items
		range(20) | permutations ⟹ error 5000000 items
		range(2000) | combinations(1000) ⟹ error 5000000 items
		range(300) | combinations(299) | length ⟹ 300
		[1] | batch(10**9, 0) ⟹ error 5000000 items
		[1] | slice(10**9) ⟹ error 5000000 items
		'a' | center(10**12) ⟹ error 128 MiB
		'a' | indent(10**12) ⟹ error 128 MiB
		('a' * 20000) | replace('a', 'b' * 20000) ⟹ error 128 MiB
		range(20000) | join('b' * 20000) ⟹ error 128 MiB
		'x' | password_hash('sha512', 'a', rounds=999999999) ⟹ error rounds must be from 1000 to 20000000
		'x' | password_hash('bcrypt', rounds=31) ⟹ error rounds must be from 4 to 18
		1 | json_query('(' * 9999) ⟹ error nests more than 500
		'a' | regex_search('(' * 9999) ⟹ error nest more than 200
		'a' | comment(prefix_count=10**9) ⟹ error at most 10000
	`)
}

func TestMandatoryIsAFailure(t *testing.T) {
	t.Parallel()
	newBench(t, Options{}).check(t, `
		missing | mandatory | default(1) ⟹ error Mandatory variable 'missing' not defined.
		missing | mandatory('set it first') ⟹ error set it first
	`)
}

func TestErrorsKeepSecrets(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{}).with("secret", "hunter2")
	for _, use := range []string{
		"secret | from_json", "secret | b64decode", "secret | password_hash('md5', '!')", "secret | round",
		"secret | dict2items", "'a' | vault(secret) | unvault(secret ~ 'x')", "secret | regex_replace('x', '', mandatory_count=1)",
	} {
		if _, err := b.eval(use); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want an error without the secret", use, err)
		}
	}
}

// Each host has a variable that fails if it is read, and one that depends on the host.
func TestHostVariablesAreReadOneByOne(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{})
	var hosts value.Dict
	for i, name := range []string{"b", "a"} {
		vars := b.load(t, fmt.Sprintf(`{id: %d, ip: "10.0.0.{{ id }}", ports: ["{{ id }}"], broken: "{{ 1 / 0 }}"}`, i+1))
		hosts = hosts.Set(name, lang.View{Scope: scope{lang.Parts(vars).(value.Dict)}})
	}
	b.with("hostvars", lang.View{Scope: scope{hosts}}).check(t, `
		['a', 'b'] | map('extract', hostvars, 'ip') ⟹ ['10.0.0.2', '10.0.0.1']
		['a', 'b'] | map('extract', hostvars) | sort(attribute='id') | map(attribute='ip') ⟹ ['10.0.0.1', '10.0.0.2']
		['a', 'b'] | map('extract', hostvars) | selectattr('id', '>', 1) | join(attribute='ip') ⟹ '10.0.0.2'
		['a', 'b'] | map('extract', hostvars, 'ports') | sum(start=[]) ⟹ [2, 1]
		['a', 'b'] | map('extract', hostvars, 'nope') | select('defined') ⟹ []
		['a'] | map('extract', hostvars) | flatten | zip([0]) | map('first') | map(attribute='ip') ⟹ ['10.0.0.2']
		hostvars | dict2items | selectattr('value.id', 'eq', 2) | map(attribute='key') ⟹ ['a']
		hostvars | dictsort | map(attribute='1.ports') ⟹ [[2], [1]]
		hostvars.values() | subelements('ports') | map('last') ⟹ [1, 2]
		hostvars.values() | items2dict('ip', 'ports') ⟹ {'10.0.0.1': [1], '10.0.0.2': [2]}
		(hostvars.values() | max(attribute='id')).ip ⟹ '10.0.0.2'
		(hostvars.a | combine({'id': 7})).ip ⟹ '10.0.0.2'
		hostvars | json_query('*.{ip: ip, port: ports[0]}') ⟹ [{'ip': '10.0.0.1', 'port': 1}, {'ip': '10.0.0.2', 'port': 2}]
		[hostvars | length, hostvars | list, hostvars is mapping, 'ip' is in hostvars.a] ⟹ [2, ['b', 'a'], True, True]
		['a'] | map('extract', hostvars, 'broken') | select('defined') ⟹ error zero
		hostvars | json_query('*.broken') ⟹ error zero
	`)
}

func TestFiles(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for _, step := range []error{
		err, os.Mkdir(dir+"/sub", 0o700), os.WriteFile(dir+"/sub/a.txt", nil, 0o600), os.WriteFile(dir+"/sub/.b.txt", nil, 0o600),
		os.WriteFile(dir+"/sub/c.txt", []byte("$ANSIBLE_VAULT;1.1;AES256\n00\n"), 0o600),
		os.Symlink("sub", dir+"/link"), os.Symlink("gone", dir+"/dangling"), os.Symlink("loop", dir+"/loop"),
	} {
		if step != nil {
			t.Fatal(step)
		}
	}
	b := newBench(t, Options{}).with("dir", dir).with("names", []any{"sub", "sub/a.txt", "link", "dangling", "gone"})
	t.Chdir(dir)
	t.Setenv("HOME", "/home/me/")
	b.check(t, `
		names | select('exists') ⟹ ['sub', 'sub/a.txt', 'link']
		names | select('link_exists') ⟹ ['sub', 'sub/a.txt', 'link', 'dangling']
		names | select('file') ⟹ ['sub/a.txt']
		names | select('directory') ⟹ ['sub', 'link']
		names | select('link') ⟹ ['link', 'dangling']
		names | select('mount') ⟹ []
		'link' is same_file('sub') ⟹ True
		's*/*.txt' | fileglob ⟹ ['sub/a.txt', 'sub/c.txt']
		'./sub/[!a]*' | fileglob ⟹ ['./sub/c.txt']
		'*/.b*' | fileglob ⟹ ['link/.b.txt', 'sub/.b.txt']
		(dir ~ '/*') | fileglob ⟹ []
		'sub/*' | fileglob | select('vaulted_file') ⟹ ['sub/c.txt']
		['link/a.txt', 'link/x/../y', 'dangling'] | map('realpath') | map('replace', dir, '') ⟹ ['/sub/a.txt', '/sub/y', '/gone']
		'dangling' | realpath(strict=true) ⟹ error no such file
		'loop' | realpath ⟹ error loop
		(dir ~ '/sub') | relpath ⟹ 'sub'
		['~', '~/a'] | map('expanduser') ⟹ ['/home/me', '/home/me/a']
		'$HOME ${HOME}x $HOMEx' | expandvars ⟹ '/home/me/ /home/me/x $HOMEx'
	`)
}

// Bytes allocated stand for work: unlike time, they do not depend on the machine.
func TestCostGrowsWithTheOutput(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	b := newBench(t, Options{})
	cost := func(expression string, n int) float64 {
		numbers, table := make([]any, n), value.NewBuilder(n)
		for i := range numbers {
			numbers[i] = i
			table.Set(i, []any{value.DictOf("n", i)})
		}
		b := b.with("list", numbers).with("table", table.Dict()).with("patch", b.load(t, `{5: "{{ 1 }}"}`))
		_, bytes := testenv.Allocations(t, func() {
			if _, err := b.eval(expression); err != nil {
				t.Fatal(err)
			}
		})
		return float64(bytes)
	}
	const flat, linear = 2, 16 // the most that ten times the input may multiply the cost
	for expression, limit := range map[string]float64{
		"table | combine({5: 1})":                                        flat,
		"table | combine(patch) | combine({6: 1})":                       flat,
		"table | combine({5: [1]}, recursive=true, list_merge='append')": flat,
		"list | default([]) | list":                                      flat,
		"[list | length, table | length, list | last]":                   flat,
		"list | map('extract', table) | sum(start=[])":                   linear,
		"table.values() | unique":                                        linear,
		"table.values() | difference(list)":                              linear,
		"list | union(list) | intersect(list)":                           linear,
		"list | product([1, 2])":                                         linear,
		"list | combinations(1)":                                         linear,
		"list | batch(3) | flatten":                                      linear,
		"table | dict2items | items2dict":                                linear,
	} {
		cost(expression, 1) // builds the tables that are made on first use
		if small, large := cost(expression, 1000), cost(expression, 10_000); large > small*limit {
			t.Errorf("%s: %.0f bytes for 1,000 items, but %.0f for 10,000", expression, small, large)
		}
	}
}

// Whatever a function is given, it answers or refuses.
func TestNothingPanics(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{})
	values := []string{"none", "-1", "0", "2.5", "''", "'é%'", "[]", "[[], 1]", "fruit", "holed", "omit", "day", "(1, 2)"}
	core := New(Options{})
	for kind, operator := range map[lang.Kind]string{lang.Filter: "|", lang.Test: "is"} {
		for name := range core.Names(kind) {
			if name == "password_hash" || name == "vault" { // slow on purpose
				continue
			}
			for i, input := range values {
				lists := []string{""}
				for j, arg := range values {
					lists = append(lists, arg, arg+", "+values[(i+j)%len(values)])
				}
				for _, args := range lists {
					expression := fmt.Sprintf("(%s) %s %s(%s)", input, operator, name, args)
					if _, err := b.eval(expression); err != nil && strings.Contains(err.Error(), "runtime error") {
						t.Errorf("%s: %v", expression, err)
					}
				}
			}
		}
	}
}
