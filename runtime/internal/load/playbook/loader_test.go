package playbook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

func TestArguments(t *testing.T) {
	for _, tc := range []struct {
		with files
		want string
	}{
		{yamlTask(`ansible.builtin.copy: {src: a}, args: {dest: b}`), "copy [{dest='b'} {src='a'}]"},
		{yamlTask(`copy: 'src=a dest="{{ b }} c"'`), "copy [{src='a' dest=<{{ b }} c>}]"},
		{yamlTask(`copy: "{{ all }} mode=0644", args: "{{ more }}"`), "copy [<{{ more }}> <{{ all }}> {mode='0644'}]"},
		{yamlTask(`shell: a=1 make chdir=/src all`), "shell [{chdir='/src' cmd='a=1 make all'}]"},
		{yamlTask(`shell: !unsafe 'echo {{ x }}'`), "shell [{cmd='echo {{ x }}'}]"},
		{yamlTask(`shell: !expr 'a + b'`), "shell [{cmd=<a + b>}]"},
		{yamlTask(`action: copy src=a`), "copy [{src='a'}]"},
		{yamlTask(`action: {module: copy src=a, dest: b, args: {mode: c}}`), "copy [{dest='b'} {src='a'} {mode='c'}]"},
		{yamlTask(`local_action: shell id`), "shell [{cmd='id'}] on localhost"},
		{yamlTask(`sysctl: {name: a}, collections: [ansible.posix]`), "sysctl [{name='a'}]"},
		{yamlTask(`set_fact: '{{ f(a=1) }}_b=2'`), "set_fact [{{{ f(a=1) }}_b='2' _templated names={{{ f(a=1) }}_b=<{{ f(a=1) }}_b>}}]"},
		{yamlTask(`assert: {that: "{{ all }}"}`), "assert [{that=<{{ all }}>}]"},
		{yamlTask(`meta: noop`), "meta [{action='noop'}]"},
		{yamlTask(`debug: var=a.b`), "debug [{var=<a.b>}]"},
		{yamlTask(`assert: {that: a == 1}`), "assert [{that=[<a == 1>]}]"},
		{yamlTask(`include_role: {role: a, apply: {become: true}}`), "include_role [{name='a'}]"},
		{tomlTask(`assert.that = ["a ?? true", true]`), "assert [{that=[<a ?? true> True]}]"},
		{tomlTask("shell = 'echo ${#a} creates=b'"), "shell [{creates='b' cmd='echo ${#a}'}]"},
	} {
		task := newFixture(t, tc.with).play(t).Tasks[0]
		got := task.Action.Name + " " + sketch(task.Action.Args)
		if task.DelegateTo != nil {
			got += fmt.Sprint(" on ", task.DelegateTo)
		}
		if got != tc.want {
			t.Errorf("%v:\n got %s\nwant %s", tc.with, got, tc.want)
		}
	}
}

func TestLoops(t *testing.T) {
	for _, tc := range []struct {
		with files
		want string
	}{
		{tomlTask("ping = {}\nloop = 'a + b'"), "<a + b>"},
		{tomlTask("ping = {}\nloop = ['a + b']"), "['a + b']"},
		{tomlTask("block = []\nloop = '{{ a }}'"), "<{{ a }}>"},
		{yamlTask("ping: , with_items: a"), "items'a'"},
	} {
		loop := newFixture(t, tc.with).play(t).Tasks[0].Loop
		if got := loop.With + sketch(loop.Items); got != tc.want {
			t.Errorf("%v: got %s, want %s", tc.with, got, tc.want)
		}
	}
}

func named(name string) string { return "- {name: " + name + ", ping: }\n" }

func TestRoles(t *testing.T) {
	play := newFixture(t, files{
		"site.yml": `
- hosts: all
  roles: [a, {role: b, p: 1, tags: "t"}, {role: b, tags: [t], p: 1}, {name: b, p: 2}]
  tasks: [{import_role: {name: c, tasks_from: "{{ which }}"}, become: true}]
  handlers: [{name: own, ping: }]`,
		"roles/a/meta/main.yml":           "dependencies: [b, 'git+https://example.org/x/b.git,v1']\ngalaxy_info: {}",
		"roles/a/meta/argument_specs.yml": "argument_specs: {main: {short_description: A, options: {p: {description: '{{ no', type: int}}}}",
		"roles/a/tasks/main.yaml":         named("a1"),
		"roles/a/defaults/main/x.yml":     "which: other",
		"roles/b/tasks/main.toml":         "[[tasks]]\nname = 'b1'\nping = {}",
		"roles/b/handlers/main.yml":       named("hb"),
		"roles/c/tasks/other.yml":         named("c2"),
		"roles/c/handlers/main.yml":       named("hc"),
	}).play(t)
	if got, want := shape(play.Tasks), "a(b(b1) b(b1) Validating arguments against arg spec 'main' - A a1) b(b1) b(b1) b(b1) (c(c2))"; got != want {
		t.Errorf("tasks: %s\nwant   %s", got, want)
	}
	if got, want := shape(play.Handlers), "a(b(hb) b(hb)) b(hb) b(hb) b(hb) own (c(hc))"; got != want {
		t.Errorf("handlers: %s\nwant      %s", got, want)
	}
	if play.Handlers[5].Become != true {
		t.Error("an imported role's handlers lack the import's keywords")
	}
	r := play.Roles
	if len(r) != 5 || r[1].Key != r[2].Key || r[1].Key == r[3].Key || r[0].Dependencies[0].Key == r[1].Key || r[0].Dependencies[0].Key != r[0].Dependencies[1].Key {
		t.Errorf("uses count as the same only with equal parameters: %+v", r)
	}
	if got := sketch(play.Tasks[0].Block.Body[2].Action.Args); !strings.HasPrefix(got, "[{argument_spec={p={type='int'}} provided_arguments={}") {
		t.Errorf("validation: %s", got)
	}
}

func TestPublicImports(t *testing.T) {
	roles := newFixture(t, and(yamlTask("block: [import_role: name=a, import_role: name=a public=no, import_role: name=a public=yes]"),
		files{"roles/a/tasks/main.yml": ""})).play(t).Roles
	if len(roles) != 2 || roles[0].Public || !roles[1].Public {
		t.Errorf("the play sees %+v", roles)
	}
}

func TestImports(t *testing.T) {
	book, err := newFixture(t, files{
		"site.toml":         "[[play]]\nimport_playbook = 'sub/{{ extra }}.yml'\nvars = { a = 'outer' }\nwhen = 'go'\ntags = 't'",
		"sub/x.yml":         "- {hosts: all, vars: {a: inner}, vars_files: [v.yml], tasks: [{import_tasks: 'd/{{ a }}.yml'}]}",
		"sub/vars/v.yml":    "b: deep",
		"sub/d/outer.yml":   "- import_tasks: '{{ b }}/1.toml'",
		"sub/d/deep/1.toml": "[[tasks]]\nimport_tasks = '2.yml'",
		"sub/d/2.yml":       named("near"),
		"sub/2.yml":         named("far"),
	}).load(t)
	if err != nil {
		t.Fatal(err)
	}
	p := book.Plays[0]
	if got := fmt.Sprint(shape(p.Tasks), sketch(p.When), sketch(p.Tags), filepath.Base(p.Dir), book.TOML); got != "(((near)))[<go>]['t']subtrue" {
		t.Errorf("got %s", got)
	}
}

func TestCollections(t *testing.T) {
	const root = "collections/ansible_collections/my/own/"
	play := newFixture(t, files{
		"site.yml": "- import_playbook: my.own.deploy",
		root + "playbooks/deploy.yml": `
- hosts: all
  roles: [web]
  module_defaults: {copy: {mode: own}, group/files: {mode: group}}`,
		root + "meta/runtime.yml":          "action_groups: {files: [ansible.builtin.copy, theirs, {metadata: {extend_group: [more]}}], more: [ansible.posix.sysctl]}",
		root + "roles/web/meta/main.yml":   "dependencies: [base]\ncollections: [ansible.posix]",
		root + "roles/web/tasks/main.yml":  "- sysctl: name=a",
		root + "roles/base/tasks/main.yml": named("b"),
	}).play(t)
	if got := shape(play.Tasks); got != "my.own.web(my.own.base(b) sysctl)" {
		t.Errorf("tasks: %s", got)
	}
	var defaults []string
	for _, d := range play.ModuleDefaults {
		defaults = append(defaults, d.Action+sketch(d.Args))
	}
	if want := []string{"copy{mode='own'}", "copy{mode='group'}", "sysctl{mode='group'}"}; !slices.Equal(defaults, want) {
		t.Errorf("module_defaults: %v, want %v", defaults, want)
	}
}

func TestTasksOfTheCurrentFolder(t *testing.T) {
	for mode, want := range map[os.FileMode]string{0o755: "r(((current)))", 0o777: "r(((own)))"} {
		f := newFixture(t, files{
			"site.yml":               "- {hosts: all, roles: [r]}",
			"roles/r/tasks/main.yml": "- import_tasks: os/a.yml", "roles/r/tasks/os/a.yml": "- import_tasks: b.yml",
			"roles/r/tasks/os/b.yml": named("own"), "elsewhere/tasks/b.yml": named("current"),
		})
		t.Chdir(filepath.Join(f.dir, "elsewhere"))
		if err := os.Chmod(".", mode); err != nil {
			t.Fatal(err)
		}
		if got := shape(f.play(t).Tasks); got != want {
			t.Errorf("in a folder of mode %o: got %s, want %s", mode, got, want)
		}
	}
}

func TestIncludes(t *testing.T) {
	f := newFixture(t, and(yamlTask("ping: "), files{
		"t.yml": "- copy: {dets: a}\n- import_tasks: '{{ pick }}.yml'", "a.yml": named("a"), "b.yml": named("b"),
	}))
	play := f.play(t)
	include := func(name, pick string) *Included {
		in := Context{Play: play, Vars: vars.Stack{{"pick": {Value: pick}}}}
		path, err := f.FindTasks(name, &Task{Pos: play.Pos, Action: &Action{}}, in)
		if err != nil {
			t.Fatal(err)
		}
		included, err := f.Tasks(t.Context(), name, path, in)
		if err != nil {
			t.Fatal(err)
		}
		return included
	}
	a, b := include("t.yml", "a"), include("t.yml", "b")
	if shape(a.Tasks) != "copy (a)" || shape(b.Tasks) != "copy (b)" || include("t.yml", "a") != a {
		t.Errorf("got %s and %s, or a second copy", shape(a.Tasks), shape(b.Tasks))
	}
	include("a.yml", "")
	if err := os.WriteFile(filepath.Join(f.dir, "a.yml"), []byte(named("rewritten")), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := shape(include("a.yml", "").Tasks); got != "rewritten" {
		t.Errorf("after the play wrote the file: %s", got)
	}
	if _, err := f.Role(t.Context(), RoleRef{Name: "nope", Pos: problem.Pos{File: "x", Line: 2}}, Context{Play: play}); err == nil || !strings.HasPrefix(err.Error(), "x:2: ") {
		t.Errorf("a missing role: %v", err)
	}
}

func TestFaults(t *testing.T) {
	yml := func(text string) files { return files{"site.yml": text} }
	for _, tc := range []struct {
		with files
		want string // with * for any text
	}{
		{yml(""), "site.yml: this playbook has no plays"},
		{yml("hosts: all"), "site.yml:1: a playbook must be a list of plays"},
		{yml("- tasks: []"), "site.yml:1: this play has no hosts"},
		{yml("- hosts: ''"), "hosts must be a pattern"},
		{yml("- hosts: all\n  gather_fact: no"), `site.yml:2: "gather_fact" is not a keyword of a play*did you mean "gather_facts"?`},
		{yml("- {hosts: all, user: a, remote_user: b}"), "this play has both"},
		{yml("- hosts: all\n  sudo: yes"), "use become"},
		{yml("- hosts: all\n  serial: [1, some]"), "serial must be a number*not 'some'"},
		{yml("- hosts: all\n  tasks: {ping: }"), "tasks must be a list"},
		{yml("- hosts: all\n  vars: {a-b: 1}"), `"a-b" cannot be a variable's name`},
		{yml("- import_playbook: site.yml"), "import each other: site.yml -> site.yml"},
		{yml("- hosts: all\n  roles: [acme.web]"), `site.yml:2: there is no role "acme.web"*add acme.web to requirements.yml`},
		{yml("- hosts: all\n  roles: [a.b.c]"), "add a.b to requirements.yml"},
		{yml("- hosts: all\n  handlers: [include_role: {name: a}]"), "a role cannot be a handler"},
		{and(yml("- hosts: all\n  roles: [a]"), files{"roles/a/meta/main.yml": "dependencies: [b]", "roles/b/meta/main.yml": "dependencies: [a]"}),
			"roles/b/meta/main.yml:1: these roles depend on each other: a -> b -> a"},
		{and(yml("- hosts: all\n  roles: [a]"), files{"roles/a/tasks/main.yml": "- import_role: {name: a}"}), "import each other"},
		{and(yml("- hosts: all\n  roles: [a]"), files{"roles/a/tasks/main.yml": "", "roles/a/tasks/main.toml": ""}), "both *main.toml exist"},
		{and(yamlTask("import_role: {name: a, tasks_from: instal}"), files{"roles/a/tasks/install.yml": ""}), `did you mean "install"?`},
		{and(yamlTask("import_tasks: a.yml"), files{"a.yml": "- import_tasks: b.yml", "b.yml": "- import_tasks: a.yml"}), "b.yml:1: these files import each other: a.yml -> b.yml -> a.yml"},
		{and(yamlTask("import_tasks: a.yml, loop: [1]"), files{"a.yml": ""}), "import_tasks cannot loop"},
		{yamlTask("import_tasks: '{{ ansible_os_family }}.yml'"), "site.yml:3: import_tasks is needed before any host is known*include_tasks"},
		{yamlTask("import_tasks: nope.yml"), `site.yml:3: there is no task file "nope.yml"`},
		{yamlTask("name: x"), "this task has no action"},
		{yamlTask("coppy: {}"), `site.yml:3: there is no action "coppy"*did you mean "copy"?`},
		{yamlTask("community.general.pamd: {}"), "add community.general to requirements.yml"},
		{yamlTask("refused: {}"), "site.yml:3: python_modules is false"},
		{yamlTask("ping: , copy: {}"), "two actions, ping and copy"},
		{yamlTask("ping: , wen: a"), `"wen" is not a keyword of a task*did you mean "when"?`},
		{yamlTask("copy: , dest: a"), "it is an argument"},
		{yamlTask("copy: {dets: a}"), `copy has no argument "dets"*did you mean "dest"?`},
		{yamlTask("copy: {when: a}"), "the keyword when is inside copy*indent it"},
		{yamlTask("copy: content=two words"), "only arguments of the form name=value"},
		{yamlTask(`copy: 'content="a'`), "never closed"},
		{yamlTask(`shell: 'robocopy a "b\" creates=c'`), "never closed"},
		{yamlTask("copy: {dest: '{{ a'}"), "site.yml:3: "},
		{yamlTask("ping: , when: 'a =='"), "site.yml:3: "},
		{yamlTask("ping: , become: maybe"), "become must be true or false, not 'maybe'"},
		{yamlTask("ping: , with_itms: []"), `did you mean "with_items"?`},
		{yamlTask("ping: , with_items: [], loop: []"), "second loop"},
		{yamlTask("ping: , listen: a"), "only a handler can listen"},
		{yamlTask("ping: , debugger: always"), "no task debugger"},
		{yamlTask("action: '{{ a + }} name=a'"), "site.yml:3: "},
		{yamlTask("include_tasks: a.yml, become: true"), "include_tasks does not take become*apply"},
		{yamlTask("assert: {}"), "assert needs the argument that"},
		{yamlTask("assert: {thatt: a}"), `did you mean "that"?`},
		{yamlTask("block: [], loop: [], loop_control: {parallel: 2}"), "cannot run in parallel"},
		{yamlTask("rescue: []"), "need a block"},
		{yamlTask("block: [], register: a"), `"register" is not a keyword of a block`},
		{files{"site.toml": "hosts = 'all'"}, `site.toml:1: "hosts" is outside any [[play]]`},
		{files{"site.toml": "[play]\nhosts = 'all'"}, "in double brackets"},
		{files{"site.toml": "[[play]]\nhosts = 'all'\n[play.vars]\nport = 1\nserial = 2"}, "site.toml:5: the keyword serial is inside vars*above its header"},
		{tomlTask("[play.tasks.set_fact]\na = 1\nwhen = 'b'"), "site.toml:6: the keyword when is inside set_fact"},
		{tomlTask("[play.tasks.copy]\ndest = 'a'\nregister = 'b'"), "the keyword register is inside copy"},
		{tomlTask("copy = { mode = 644 }"), `mode is the number 644*mode = "0644"`},
		{tomlTask("copy = { mode = 0o644 }"), "in octal and in quotes"},
		{tomlTask("copy = { dets = 'a' }\nignore_errors = true"), `no argument "dets"`},
	} {
		_, err := newFixture(t, tc.with).load(t)
		rest := fmt.Sprint(err)
		for part := range strings.SplitSeq(tc.want, "*") {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Errorf("%q:\n got %v\nwant %s", tc.with, err, tc.want)
				break
			}
		}
		if problems, _ := err.(Problems); len(problems) != 1 { //nolint:errorlint // the promised type
			t.Errorf("%q: one fault gave %d problems: %v", tc.with, len(problems), err)
		}
	}
}

func TestHandledFaultsWaitForTheRun(t *testing.T) {
	const bad = "copy: {dets: '{{ a'}"
	for _, task := range []string{
		bad + ", ignore_errors: true",
		bad + ", failed_when: false",
		"block: [{" + bad + "}], rescue: [{ping: }]",
		"block: [{" + bad + "}], ignore_errors: '{{ maybe }}'",
		"assert: {}, module_defaults: {assert: {that: true}}",
		"assert: {}, args: '{{ given }}'",
		"ping: , name: '{{ a', vars: {unused: '{{ a'}",
	} {
		if _, err := newFixture(t, yamlTask(task)).load(t); err != nil {
			t.Errorf("%s: %v", task, err)
		}
	}
	_, err := newFixture(t, yamlTask("block: [], always: [{"+bad+", ignore_errors: no}, {nope: }]")).load(t)
	if problems, _ := err.(Problems); len(problems) != 3 { //nolint:errorlint // the promised type
		t.Errorf("want the argument, the template and the action; got %v", err)
	}
}

func TestFaultsThatNoHostMayReachOnlyWarn(t *testing.T) {
	for task, want := range map[string]string{
		"copy: {dets: x}, when: rare":                            `no argument "dets"`,
		"block: [copy: {dets: x}], when: rare":                   `no argument "dets"`,
		"block: [{shell: x, when: 'a )'}], when: rare":           "syntax error",
		"shell: '{{ a ) }}', when: rare":                         "syntax error",
		"shell: x, when: 'a )', loop: '{{ perhaps }}'":           "syntax error",
		"copy: {dest: x, dets: '{{ item.old | d(omit) }}'}":      `no argument "dets"`,
		"copy: {dest: x, dets: '{{ perhaps }}'}":                 `no argument "dets"`,
		"copy: {dets: x}, tags: never":                           `no argument "dets"`,
		"copy: {dets: x}, tags: '{{ some }}'":                    `no argument "dets"`,
		"copy: {dets: x}, ignore_errors: true":                   `no argument "dets"`,
		"copy: {dets: x}, with_items: '{{ perhaps }}'":           `no argument "dets"`,
		"block: [ping: ], rescue: [copy: {dets: x}]":             `no argument "dets"`,
		"block: [{meta: end_host, when: done}, copy: {dets: x}]": `no argument "dets"`,
		"block: [include_tasks: a.yml, copy: {dets: x}]":         `no argument "dets"`,
		"copy: content=two words, when: rare":                    "name=value",
		"ping: , when: [rare, 'a )']":                            "syntax error",
		"ping: , become: maybe, when: rare":                      "become must be true or false",
		"ping: , retries: some, ignore_errors: true":             "retries must be a number",
		"ping: , when: [rare, {a: b}]":                           "must be a condition",
		"ping: , loop: [], loop_control: {loop_var: a-b}":        "must be a variable's name",
		"ping: , environment: A=1":                               "environment must be a map",
		"ping: , debugger: on_failed":                            "no task debugger",
		"action: gone a=b, when: rare":                           `no action "gone"`,
	} {
		f := newFixture(t, yamlTask(task))
		if _, err := f.load(t); err != nil || len(f.warnings) != 1 || !strings.Contains(f.warnings[0], want) {
			t.Errorf("%s: got %v and the warnings %q, want one with %q", task, err, f.warnings, want)
		}
	}
	for _, with := range []files{
		yamlTask("shell: x, when: 'a )'"),
		yamlTask("copy: {dest: x, dets: omit}"),
		yamlTask("import_tasks: {fiel: a.yml}, when: rare"),
		tomlTask("when = 'rare'\ncopy = { dets = 'x' }"),
	} {
		if _, err := newFixture(t, with).load(t); err == nil {
			t.Errorf("%v loaded", with)
		}
	}
}

func TestAFaultOutsideTheRunOnlyWarns(t *testing.T) {
	const bad = "[{copy: {dets: x}, tags: old}]"
	for name, tc := range map[string]struct {
		play   string
		choose func(*Loader)
	}{
		"a handler":            {"handlers: " + bad, func(*Loader) {}},
		"a play without hosts": {"tasks: " + bad, func(l *Loader) { l.Matches = func(pattern string) bool { return pattern != "web,db" } }},
		"other tags":           {"tasks: " + bad, func(l *Loader) { l.Settings.Tags = []string{"new"} }},
		"skipped tags":         {"tasks: " + bad, func(l *Loader) { l.Settings.SkipTags = []string{"old"} }},
		"picked tasks":         {"tasks: " + bad, func(l *Loader) { l.Partial = true }},
	} {
		f := newFixture(t, files{"site.yml": "- {hosts: [web, db], " + tc.play + "}"})
		tc.choose(f.Loader)
		if _, err := f.load(t); err != nil || len(f.warnings) != 1 || !strings.Contains(f.warnings[0], `no argument "dets"`) {
			t.Errorf("%s: got %v and the warnings %q", name, err, f.warnings)
		}
	}
}

func TestARoleRunsWithoutWhatItHasNoFolderFor(t *testing.T) {
	role := files{"roles/a/tasks/main.yml": "- ping:", "roles/a/vars/other.yml": "", "roles/a/meta/main.yml": "dependencies: {}"}
	f := newFixture(t, and(yamlTask("import_role: {name: a, vars_from: main, handlers_from: extra}"), role))
	if got := shape(f.play(t).Tasks); got != "(a(ping))" || len(f.warnings) != 2 {
		t.Errorf("got %s and the warnings %q", got, f.warnings)
	}
	if _, err := newFixture(t, and(yamlTask("import_role: {name: a, vars_from: extra}"), role)).load(t); err == nil {
		t.Error("a missing file of variables was passed over")
	}
}

func TestLimits(t *testing.T) {
	chain := func(depth, width int) files {
		with := and(yamlTask("import_tasks: 0.yml"), files{fmt.Sprint(depth, ".yml"): strings.Repeat("- 1\n", 1000)})
		for i := range depth {
			with[fmt.Sprint(i, ".yml")] = strings.Repeat(fmt.Sprintf("- import_tasks: %d.yml\n", i+1), width)
		}
		return with
	}
	for want, with := range map[string]files{"nest more than 100 deep": chain(101, 1), "stopped looking after 200": chain(1, 1)} {
		if _, err := newFixture(t, with).load(t); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	doubling := chain(40, 2)
	doubling["40.yml"] = "[" + strings.Repeat("1,", 99) + "]"
	if _, err := newFixture(t, doubling).load(t); !strings.Contains(fmt.Sprint(err), "more than 500000 tasks") {
		t.Errorf("got %.200v", err)
	}
}

func TestIgnoredKeywordsWarn(t *testing.T) {
	f := newFixture(t, and(yamlTask("import_tasks: a.yml, register: r"), files{"a.yml": ""}))
	if task := f.play(t).Tasks[0]; task.Register != "" || len(f.warnings) != 1 || !strings.Contains(f.warnings[0], "register has no effect") {
		t.Errorf("register %q, warnings %q", task.Register, f.warnings)
	}
}

func TestSelected(t *testing.T) {
	for _, tc := range []struct {
		tags, run, skip string
		want            bool
	}{
		{"", "", "", true}, {"a", "", "", true}, {"never", "", "", false}, {"never a", "a", "", true}, {"never a", "tagged", "", false},
		{"never", "never", "", true}, {"", "a", "", false}, {"always", "a", "", true}, {"always b", "a", "b", false},
		{"", "untagged", "", true}, {"a", "untagged", "", false}, {"a", "tagged", "", true}, {"", "tagged", "", false},
		{"a", "", "all", false}, {"always", "", "all", true}, {"always", "", "all always", false},
		{"a", "", "tagged", false}, {"", "", "tagged", true}, {"", "", "untagged", false},
	} {
		filter := NewTagFilter(strings.Fields(tc.run), strings.Fields(tc.skip))
		if got := filter.Selects(filter.Marks(strings.Fields(tc.tags))); got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}
