package inventory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// load unpacks an archive into a new current folder. A file named *.sh, or in
// bin, is executable.
func load(t *testing.T, archive string, sources ...string) (*Inventory, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, f := range txtar.Parse([]byte(archive)).Files {
		mode := os.FileMode(0o600)
		if filepath.Ext(f.Name) == ".sh" || filepath.Dir(f.Name) == "bin" {
			mode = 0o700
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(f.Name), 0o700), os.WriteFile(f.Name, f.Data, mode)); err != nil {
			t.Fatal(err)
		}
	}
	dir, _ := os.Getwd()
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	return Load(t.Context(), source.NewReader(lang.New(lang.Options{Library: library.New(library.Options{})}), nil, nil).Verbatim(), sources, Options{IgnoreExtensions: []string{".md"}, IgnorePatterns: []string{"^old"}})
}

func mustLoad(t *testing.T, archive string, sources ...string) *Inventory {
	t.Helper()
	i, err := load(t, archive, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return i
}

func match(i *Inventory, pattern string) string {
	hosts, err := i.Match(pattern)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, h := range hosts {
		names = append(names, h.Name)
	}
	return strings.Join(names, " ")
}

func variable(t *testing.T, i *Inventory, host, name string) string {
	t.Helper()
	h, ok := i.Host(host)
	if !ok {
		return "no host"
	}
	stack, err := i.Vars(h, "play")
	if err != nil {
		t.Fatal(err)
	}
	if v, ok := stack.Lookup(name); ok {
		return value.Repr(v)
	}
	return "unset"
}

const formats = `
-- hosts --
; comment
solo
[web] # comment
w[01:03:2]:2222 n=1
[site:children]
web
[site:vars]
zone = eu
-- plain --
# comment
ungrouped: {hosts: solo}
site:
  vars: {zone: eu}
  children:
    web:
      hosts:
        w[01:03:2]:2222: {n: 1}
-- hosts.json --
{"all": {"hosts": {"solo": null}, "children": {"site": {"vars": {"zone": "eu"}, "children": {"web": {"hosts": {"w0[1:3:2]:2222": {"n": 1}}}}}}}}
-- hosts.toml --
ungrouped.hosts.solo = {}
site = { children = ["web"], vars = { zone = "eu" } }
web.hosts."w[01:03:2]" = { n = 1, ansible_port = 2222 }
-- not-a-script.sh --
solo
[site:children]
web
[web]
w01 ansible_port=2222
w03 n=1 ansible_port=2222
[site:vars]
zone="eu"
-- meta.sh --
#!/bin/sh
[ "$1" = --list ] || exit 1
echo '{"ungrouped": ["solo"], "site": {"children": ["web"], "vars": {"zone": "eu"}}, "web": {"hosts": ["w01", "w03"]},
  "_meta": {"hostvars": {"w03": {"n": 1, "ansible_port": 2222}, "stranger": {}}}}'
-- each.sh --
#!/bin/sh
case "$1 $2" in
'--list ') echo '{"all": ["solo"], "site": {"children": ["web"], "vars": {"zone": "eu"}}, "web": ["w01", "w03"]}';;
'--host w03') echo '{"n": 1, "ansible_port": 2222}';;
esac
-- folder/1-web --
[web]
w[01:03:2]:2222 n=1
-- folder/2/site.ini --
solo
[site:children]
web
-- folder/group_vars/site.toml --
zone = "eu"
-- folder/README.md --
not an inventory
-- folder/old-hosts --
gone
-- cloud.yml --
plugin: some.cloud.servers
-- bin/ansible-inventory --
#!/bin/sh
[ "$*" = '--list --export --inventory=cloud.yml' ] && exec ./meta.sh --list
`

func TestEveryFormatGivesTheSameInventory(t *testing.T) {
	for _, name := range []string{"hosts", "plain", "hosts.json", "hosts.toml", "not-a-script.sh", "meta.sh", "each.sh", "folder", "cloud.yml"} {
		t.Run(name, func(t *testing.T) {
			i := mustLoad(t, formats, name)
			got := []string{match(i, "all"), match(i, "ungrouped")}
			for _, name := range []string{"group_names", "zone", "n", "ansible_port"} {
				got = append(got, variable(t, i, "w03", name))
			}
			if got, want := strings.Join(got, "|"), "solo w01 w03|solo|['site', 'web']|'eu'|1|2222"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestLineEndsAndMarks(t *testing.T) {
	for _, text := range []string{"# hosts\n[web]\na n=1\n", "# hosts\nweb:\n  hosts:\n    a: {n: 1}\n"} {
		for _, end := range []string{"\r\n", "\r", " \n\n"} {
			i := mustLoad(t, "-- hosts --\n\ufeff"+strings.ReplaceAll(text, "\n", end), "hosts")
			if got := match(i, "web") + variable(t, i, "a", "n"); got != "a1" {
				t.Errorf("%q with %q: got %q", text, end, got)
			}
		}
	}
}

func TestAddresses(t *testing.T) {
	for written, want := range map[string]string{
		"a.example.com:22":    "a.example.com 22",
		"2001:db8::1":         "2001:db8::1 unset",
		"fe80::":              "fe80:: unset",
		"[2001:db8::1]:22":    "2001:db8::1 22",
		"[2001:db8::[1:2]]:2": "2001:db8::1 2001:db8::2 2",
		"[a:b].x[9:10]:22":    "a.x9 a.x10 b.x9 b.x10 22",
		"h[:1]":               "h0 h1 unset",
		"h[y:B]":              "hy hz hA hB unset",
	} {
		i := mustLoad(t, "", written+",")
		if got := match(i, "all") + " " + variable(t, i, i.Hosts()[0].Name, "ansible_port"); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"i", "[a:children]\nb\n[b:children]\nc\n[c:children]\na", "i:6: groups form a cycle: a > b > c > a"},
		{"i", "a:\n  children:\n    a:", "i:3: groups form a cycle: a > a"},
		{"i", "[a:children]\nall", "i:2: the group all"},
		{"i", "[a:children]\nb", "i:2: the group b is not declared"},
		{"i", "[a:vars]\nb=1", "i:1: the group a is not declared"},
		{"i", "[a:var]", `did you mean "vars"`},
		{"i", "[a b]", "i:1: invalid section header"},
		{"i", "[a]\n[a:vars]\nb", "i:3: a line under [a:vars]"},
		{"i", "[a]\n[a:vars]\nansible_group_priority=high", "i:3: ansible_group_priority must be"},
		{"i", "h a = 1", "i:1: word 2"},
		{"i", "h a='1", "i:1: a quote"},
		{"i", "h\nall:", "i:2: this looks like YAML"},
		{"i", "caf\xe9", "i:1: this line is not UTF-8"},
		{"i", "h[3:1]", "starts after its end"},
		{"i", "h[01:100]", "as many digits"},
		{"i", "h[1:2:0]", "step"},
		{"i", "h[1", "unmatched bracket"},
		{"i", "h[0:9223372036854775807]", "limit of 1000000 hosts"},
		{"i", "h[1:2000]-[1:2000]", "limit of 1000000 hosts"},
		{"i.yml", "- a", "i.yml:1: an inventory must be a map"},
		{"i.yml", "web: [a]", "i.yml:1: the group web must be a map"},
		{"i.yml", "web:\n  hosts:\n    010:", "i.yml:3: Host pattern 8 must be a string"},
		{"i.yml", "web:\n  children:\n    1.5:", "i.yml:3: Group name 1.5 must be a string"},
		{"i.yml", "web:\n  hosts:\n    - a: {b: c}", "i.yml:3: a host's or a group's name must be text"},
		{"i.yml", "web:\n  hosts:\n    a: 1", "i.yml:3: variables must be a map"},
		{"i.yml", "web:\n  hosts: [", "invalid YAML"},
		{"i.yml", "plugin: amazon.aws.aws_ec2", "needs ansible-inventory"},
		{"i.py", "#!/usr/bin/python\nimport json", "chmod +x"},
		{"i.sh", "#!/bin/sh\necho no token >&2; exit 3", "exit status 3): no token"},
		{"i.sh", "#!/bin/sh\necho hello", "invalid JSON"},
		{"i.sh", "#!/bin/sh\n", "invalid JSON"},
		{"i.sh", "#!/bin/sh\r\n", "CRLF"},
	} {
		if _, err := load(t, "-- "+tc.name+" --\n"+tc.text, tc.name); !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%q: got %v, want %q", tc.text, err, tc.want)
		}
	}
	if _, err := load(t, "", "web1"); !strings.Contains(fmt.Sprint(err), "-i web1,") {
		t.Errorf("a missing source gives %v", err)
	}
}

// Level n sets the variables from vn on, so each vn shows that level n beats
// all before it.
func TestPrecedence(t *testing.T) {
	levels := []string{
		"[all:vars]", "[zparent:vars]", "[b:vars]", "[c:vars]", "[a:vars]\nansible_group_priority=2",
		"inv/group_vars/all", "play/group_vars/all.yml", "inv/group_vars/zparent.yml", "inv/group_vars/a/x.yml", "play/group_vars/zparent.yaml",
		"[b]\nh", "inv/host_vars/h.yml", "play/host_vars/h.yml",
	}
	ini, files := "-- inv/hosts --\n[a]\nh\n[b]\nh\n[c]\nh\n[zparent:children]\na\nb\nc\n", ""
	for n, level := range levels {
		target, form := &ini, "\nv%d=%d"
		if level[0] != '[' {
			target, form, level = &files, "\nv%d: %d", "-- "+level+" --"
		} else if strings.HasSuffix(level, "h") {
			form = " v%d=%d"
		}
		*target += level
		for v := range len(levels) - n {
			*target += fmt.Sprintf(form, n+v, n)
		}
		*target += "\n"
	}
	i := mustLoad(t, ini+files, "inv/hosts")
	for n, level := range levels {
		if got := variable(t, i, "h", fmt.Sprint("v", n)); got != fmt.Sprint(n) {
			t.Errorf("%q loses to level %s", level, got)
		}
	}
}

func TestImplicitLocalhost(t *testing.T) {
	i := mustLoad(t, "-- hosts --\n10.0.0.1\n[all:vars]\nansible_connection=ssh\na=1\n-- host_vars/localhost --\nb: 2", "hosts")
	if _, err := i.AddToGroup("localhost", "mine", nil, Turn{}); err != nil {
		t.Fatal(err)
	}
	got := []string{match(i, "all"), match(i, "mine"), variable(t, i, "10.0.0.1", "inventory_hostname_short")}
	for _, name := range []string{"ansible_connection", "a", "b", "inventory_dir"} {
		got = append(got, variable(t, i, "localhost", name))
	}
	if got, want := strings.Join(got, "|"), "10.0.0.1|localhost|'10.0.0.1'|'local'|1|2|unset"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangesOutliveRefresh(t *testing.T) {
	i := mustLoad(t, "-- hosts --\na\nb\ngone\n-- group_vars/top --\nperk: 1", "hosts")
	before, _ := i.Host("a")
	for _, want := range []bool{true, false} {
		version := i.Version()
		added, err1 := i.AddHost("new", []string{"made"}, vars.Layer{"ansible_port": {Value: 2222}})
		grouped, err2 := i.AddToGroup("a", "gold", []string{"top"}, Turn{})
		if added != want || grouped != want || (i.Version() > version) != want || err1 != nil || err2 != nil {
			t.Errorf("got %v, %v, %v, %v; want changed = %v", added, grouped, err1, err2, want)
		}
	}
	if _, err := i.AddToGroup("a", "top", []string{"gold"}, Turn{}); !strings.Contains(fmt.Sprint(err), "cycle") {
		t.Errorf("a cycle gives %v", err)
	}
	for _, text := range []string{"a\nb\nc", "[broken:"} {
		if err := os.WriteFile("hosts", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := i.Refresh(t.Context()); (err != nil) != (text[0] == '[') {
			t.Errorf("%q gives %v", text, err)
		}
		after, _ := i.Host("a")
		got := fmt.Sprint(match(i, "all"), "|", match(i, "ungrouped"), "|", variable(t, i, "a", "perk"), variable(t, i, "new", "ansible_port"), after == before)
		if want := "new b c a|b c|12222true"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestConcurrentGroupingKeepsPlayOrder(t *testing.T) {
	i := mustLoad(t, "", "h[1:200],")
	want := match(i, "all")
	var wg sync.WaitGroup
	for rank, h := range i.Hosts() {
		wg.Go(func() {
			_, err := i.AddToGroup(h.Name, "g", nil, Turn{t, rank})
			if names, _ := i.Groups().Scope.Lookup("g"); err != nil || !strings.Contains(value.Repr(names), "'"+h.Name+"'") {
				t.Errorf("%s is not in the group: %v", h.Name, err)
			}
		})
	}
	if wg.Wait(); match(i, "g") != want {
		t.Errorf("got %s", match(i, "g"))
	}
}

// fleetRun loads a fleet and does what a play with group_by does for each host.
func fleetRun(t testing.TB, path string) {
	i, err := Load(t.Context(), source.NewReader(lang.New(lang.Options{}), nil, nil), []string{path}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	hosts, err := i.Match("all:!h1")
	for rank, h := range hosts {
		i.Groups().Scope.Lookup("web")
		_, shared := i.AddToGroup(h.Name, fmt.Sprint("rack", rank%7), []string{"racks"}, Turn{t, rank})
		_, own := i.AddToGroup(h.Name, "only_"+h.Name, nil, Turn{t, rank})
		_, read := i.Vars(h, "play")
		err = errors.Join(err, shared, own, read)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func writeFleet(t testing.TB, size int) string {
	var b strings.Builder
	b.WriteString("[web]\n")
	for n := range size {
		fmt.Fprintf(&b, "h%d ansible_host=10.0.%d.%d\n", n, n/256, n%256)
	}
	b.WriteString("[web:vars]\n")
	for n := range size / 10 {
		fmt.Fprintf(&b, "v%d=%[1]d\n", n)
	}
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte(b.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCostIsLinear(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	allocated := func(size int) uint64 {
		path := writeFleet(t, size)
		_, bytes := testenv.Allocations(t, func() { fleetRun(t, path) })
		return bytes
	}
	if small, large := allocated(1000), allocated(10_000); large > 12*small {
		t.Errorf("ten times the hosts allocate %d bytes, up from %d", large, small)
	}
}

func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for path := writeFleet(b, size); b.Loop(); {
				fleetRun(b, path)
			}
		})
	}
}

func TestPluginThroughRealAnsible(t *testing.T) {
	program := testenv.Tool(t, "ansible-inventory", "pip install ansible-core")
	const archive = `
-- inv/1-made.yml --
plugin: ansible.builtin.generator
hosts: {name: "{{ kind }}1", parents: [{name: "{{ kind }}"}]}
layers: {kind: [web, db]}
-- inv/2-built.yml --
plugin: ansible.builtin.constructed
groups: {short: "inventory_hostname | length == 3"}
-- inv/group_vars/web.yml --
zone: eu
-- bin/ansible-inventory --
#!/bin/sh
PATH='%s' exec '%s' "$@"
`
	i := mustLoad(t, fmt.Sprintf(archive, os.Getenv("PATH"), program), "inv")
	if got := match(i, "all") + "|" + match(i, "short") + "|" + variable(t, i, "web1", "zone"); got != "web1 db1|db1|'eu'" {
		t.Errorf("got %s", got)
	}
}
