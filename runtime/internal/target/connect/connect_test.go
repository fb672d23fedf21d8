package connect

import (
	"errors"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

type given map[string]any

func request(host string, variables given, k Keywords) Request {
	names := func() iter.Seq[string] { return maps.Keys(variables) }
	return Request{Host: host, Keywords: k, Names: names, Variable: func(name string) (any, bool, error) {
		v, ok := variables[name]
		err, _ := v.(error)
		return v, ok && err == nil, err
	}}
}

func newPool(t *testing.T, change func(*config.Settings)) *Pool {
	t.Helper()
	cache, _ := os.UserCacheDir() // without one, compiling only takes longer
	if cache != "" {
		cache = filepath.Join(cache, "drover-test")
	}
	plugins, err := store.Open(store.Options{CacheDir: cache})
	if err != nil {
		t.Fatal(err)
	}
	settings := config.Default()
	change(settings)
	p := NewPool(plugins, settings, Options{Passwords: Passwords{Connection: "typed", Become: "typed too"}})
	t.Cleanup(func() {
		p.Close()
		plugins.Close()
	})
	return p
}

func TestArguments(t *testing.T) {
	t.Parallel()
	p := newPool(t, func(s *config.Settings) { s.RemoteUser, s.Port = "setting", 1 })
	plugin, _ := p.plugins.Connection("ssh")
	for want, r := range map[string]Request{
		"web 1 setting typed":      request("web", given{"ansible_port": nil}, Keywords{}),
		"web 2 keyword typed":      request("web", nil, Keywords{Port: 2, RemoteUser: "keyword"}),
		"address 3 variable vault": request("web", given{"ansible_host": "address", "ansible_port": 3, "ansible_user": "variable", "ansible_password": "vault"}, Keywords{Port: 2, RemoteUser: "keyword"}),
		"b 1 b b":                  request("web", given{"ansible_host": "a", "ansible_ssh_host": "b", "ansible_user": "a", "ansible_ssh_user": "b", "ansible_password": "a", "ansible_ssh_pass": "b"}, Keywords{}),
	} {
		var got []string
		for _, v := range p.arguments(plugin.Declaration(), &variables{Request: r})[:4] {
			got = append(got, value.Str(v))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestBecome(t *testing.T) {
	t.Parallel()
	p := newPool(t, func(*config.Settings) {})
	yes := Keywords{Become: new(true)}
	for name, tc := range map[string]struct {
		variables given
		keywords  Keywords
		want      transport.Become
		refusal   string
	}{
		"off":                  {variables: given{"ansible_become_password": errors.New("not needed")}},
		"defaults":             {keywords: yes, want: transport.Become{Method: "sudo", User: "root", Password: "typed too", Flags: "-H -S"}},
		"variable turns off":   {variables: given{"ansible_become": "no"}, keywords: yes},
		"already that user":    {variables: given{"ansible_user": "root"}, keywords: yes},
		"already so, at home":  {keywords: Keywords{Connection: "local", Become: new(true), BecomeUser: localUser()}},
		"not a boolean":        {variables: given{"ansible_become": "maybe"}, refusal: "not a boolean"},
		"unknown method":       {variables: given{"ansible_become_method": "pbrun"}, keywords: yes, refusal: `"pbrun" is not supported`},
		"unknown connection":   {variables: given{"ansible_connection": "lokal"}, refusal: "local"},
		"unevaluable variable": {variables: given{"ansible_host": errors.New("x is undefined")}, refusal: "ansible_host: x is undefined"},
		"sudo on Windows":      {variables: given{"ansible_connection": "winrm"}, keywords: yes, refusal: `"sudo" is not supported on Windows`},
		"runas on POSIX":       {variables: given{"ansible_become_method": "runas"}, keywords: yes, refusal: "psrp or winrm"},
		"runas, the same user": {
			given{"ansible_connection": "psrp", "ansible_user": "ann", "ansible_runas_user": "ann", "ansible_runas_pass": "own"},
			Keywords{Become: new(true), BecomeMethod: "runas"},
			transport.Become{Method: "runas", User: "ann", Password: "own"}, "",
		},
		"variables win": {
			given{"ansible_become": "yes", "ansible_become_method": "ansible.builtin.su", "ansible_become_user": "app", "ansible_become_pass": 1234, "ansible_sudo_pass": "other"},
			Keywords{BecomeUser: "keyword", BecomeMethod: "doas", BecomeFlags: "-l"},
			transport.Become{Method: "su", User: "app", Password: "1234", Flags: "-l"}, "",
		},
	} {
		found, err := p.Target(t.Context(), request("web", tc.variables, tc.keywords))
		if err != nil || tc.refusal != "" {
			if err == nil || tc.refusal == "" || !strings.Contains(err.Error(), tc.refusal) {
				t.Errorf("%s: got %v, want %q", name, err, tc.refusal)
			}
			continue
		}
		var got transport.Become
		if found.Becomes() {
			got = *found.(*target).become
		}
		if got != tc.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestReserved(t *testing.T) {
	t.Parallel()
	plugins := newPool(t, func(*config.Settings) {}).plugins
	names := []string{"ansible_connection", "ansible_become", "ansible_become_user", "ansible_sudo_pass", "ansible_runas_user", "ansible_python_interpreter"}
	for _, name := range []string{"ssh", "openssh", "local", "docker", "podman"} {
		plugin, _ := plugins.Connection(name)
		for _, arg := range plugin.Declaration().Args {
			names = append(names, arg.Variables...)
		}
	}
	for _, name := range names {
		if !facts.Reserved(name) && name != "playbook_dir" {
			t.Errorf("%s is not reserved", name)
		}
	}
	for _, fact := range []string{"ansible_hostname", "ansible_user_id", "ansible_ssh_host_key_rsa_public", "ansible_docker0", "ansible_docker_gwbridge", "ansible_system", "host"} {
		if facts.Reserved(fact) {
			t.Errorf("%s is reserved", fact)
		}
	}
}

func output(t *testing.T, p *Pool, r Request, script string) string {
	t.Helper()
	found, err := p.Target(t.Context(), r)
	var out strings.Builder
	if err == nil {
		err = found.Do(t.Context(), &transport.Exec{Exec: abi.Exec{Script: script}, Stdout: &out, Stderr: &out})
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out.String())
}

func TestSessions(t *testing.T) {
	t.Parallel()
	f := testenv.StartFleet(t, 2)
	p := newPool(t, func(s *config.Settings) { s.Port, s.PrivateKey, s.SSHCommonArgs = f.Port, f.KeyFile, f.Args() })
	for _, r := range []Request{
		request(f.Addresses[0], nil, Keywords{}),
		request("alias", given{"ansible_host": f.Addresses[0]}, Keywords{}),
		request("other", given{"ansible_host": f.Addresses[1]}, Keywords{}),
		request(f.Addresses[0], given{"ansible_user": localUser()}, Keywords{}),
	} {
		if got := output(t, p, r, "echo $SSH_CONNECTION"); !strings.Contains(got, " 127.0.1.") {
			t.Errorf("%s: reached %q", r.Host, got)
		}
	}
	if handshakes, roundTrips := p.Stats(); handshakes != 3 || roundTrips != 4 {
		t.Errorf("%d handshakes and %d round trips, want 3 and 4", handshakes, roundTrips)
	}
	if dir := t.TempDir(); output(t, p, request("here", given{"playbook_dir": dir}, Keywords{Connection: "local"}), "pwd") != dir {
		t.Error("local commands do not start beside the playbook")
	}
}

// No engine runs here. This one records its arguments, and enters a root that has
// only busybox, no /proc and nowhere to write.
func TestContainers(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	testenv.Tool(t, "busybox", "apt-get install busybox")
	dir := t.TempDir()
	engine := `#!/bin/sh
echo "${0##*/} $*" >` + dir + `/arguments
until [ "$1" = box ]; do shift; done; shift
PATH=/bin exec /usr/sbin/chroot /srv/box "$@"`
	setUp := `mkdir -p /srv/box/bin /srv/box/dev; cd /srv/box; cp --parents $(ldd /bin/busybox | grep -o '/[^ ]*') /bin/busybox .
chroot . /bin/busybox --install -s /bin; touch dev/null; mount --bind /dev/null dev/null; echo inside >mark`
	if out, err := exec.Command("sh", "-ec", setUp).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p := newPool(t, func(*config.Settings) {})
	for _, name := range []string{"docker", "podman"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(engine), 0o755); err != nil {
			t.Fatal(err)
		}
		own := "ansible_" + name + "_"
		r := request("box", given{"ansible_user": "app", own + "executable": dir + "/" + name, own + "extra_args": "--log-level 'error'"}, Keywords{Connection: name})
		got := output(t, p, r, "cat /mark")
		arguments, _ := os.ReadFile(dir + "/arguments")
		if got != "inside" || string(arguments) != name+" --log-level error exec -i -u app box /bin/sh\n" {
			t.Errorf("%s: printed %q, after %q", name, got, arguments)
		}
	}
}
