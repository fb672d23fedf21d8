package runtime_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/runtime"
)

// saying returns a playbook in which every host prints a message.
func saying(t *testing.T, msg string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "site.yml")
	if err := os.WriteFile(path, []byte(`[{hosts: all, gather_facts: false, tasks: [debug: {msg: "`+msg+`"}]}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestVarsAreDataAndSecretsAreMasked(t *testing.T) {
	out := run(t, runtime.Options{
		Playbooks: saying(t, "{{ text }} {{ nested.list[0] }} {{ count + 1 }} {{ token }}"),
		Inventory: []string{"a,"},
		ExtraVars: []string{"text=weaker"},
		Vars:      map[string]any{"text": "{{ 6 * 7 }}", "nested": map[string][]string{"list": {"{% x %}"}}, "count": 2},
		Secrets:   map[string]string{"token": "correct horse"},
	})
	if got := out.messages["a"]; !strings.HasPrefix(got, "{{ 6 * 7 }} {% x %} 3 ") || strings.Contains(got, "horse") {
		t.Errorf("the message is %q", got)
	}
}

func TestPinnedHosts(t *testing.T) {
	o := runtime.Options{Playbooks: saying(t, "{{ ansible_play_hosts | join(' ') }}"), Inventory: []string{"d,c,b,a"}, Limit: "!b"}
	if hosts, err := runtime.Hosts(t.Context(), o); err != nil || !slices.Equal(hosts, []string{"a", "c", "d"}) {
		t.Errorf("the hosts are %v, %v", hosts, err)
	}

	o.Hosts = []string{"a", "d"}
	if got := run(t, o).messages; !maps.Equal(got, map[string]string{"a": "d a", "d": "d a"}) {
		t.Errorf("alone, the pinned hosts said %v", got)
	}
	o.Slice = "1/3"
	if got := run(t, o).messages; len(got) != 2 || !strings.Contains(got["d"], "only this slice's hosts") {
		t.Errorf("as a slice, the pinned hosts said %v", got)
	}
	o.Hosts = []string{"a", "b"}
	if _, err := runtime.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "lacks 1 of the hosts to run on, such as b") {
		t.Errorf("a pinned host outside the limit gave %v", err)
	}
}

func TestPasswordFilesAreRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(file, []byte("battery staple\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, setting := range []string{"connection_password_file", "become_password_file"} {
		out := run(t, runtime.Options{Playbooks: saying(t, "is battery staple"), Inventory: []string{"a,"}, Settings: map[string]string{setting: file}})
		if got := out.messages["a"]; !strings.HasPrefix(got, "is ") || strings.Contains(got, "staple") {
			t.Errorf("%s: the password shows in %q", setting, got)
		}
	}
}

func TestMaxForksOnlyLowers(t *testing.T) {
	for most, want := range map[int]int{0: 5, 2: 2, 9: 5} {
		got := 0
		_, err := runtime.Run(t.Context(), runtime.Options{Playbooks: saying(t, "x"), Inventory: []string{"a,b,c,d,e,f,g"}, MaxForks: most, Events: func(e runtime.Event) {
			if play, ok := e.(runtime.PlayStart); ok {
				got = play.Forks
			}
		}})
		if err != nil || got != want {
			t.Errorf("at most %d gave %d forks, %v", most, got, err)
		}
	}
}
