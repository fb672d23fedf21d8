package rsync

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A route says how rsync reaches the task's host.
type route struct {
	abi.Login
	name      string // the host's, in the inventory
	program   string // rsync, where it starts
	local     bool   // both paths are on one machine
	delegated bool
}

func findRoute(h *sdk.Host) (t route, err error) {
	lookup := abi.Variables{Names: []string{"inventory_hostname", "ansible_delegated_vars", "ansible_rsync_path"}}
	if err := h.Do(&lookup, &t.Login); err != nil {
		return t, err
	}
	program, _ := lookup.Values.At("ansible_rsync_path").(string)
	t.name, t.program = files.Str(lookup.Values.At("inventory_hostname")), cmp.Or(program, "rsync")
	// A task that is delegated to its own host copies within that host.
	t.delegated = h.Name != t.name && h.Name != t.argument("host")
	t.local = t.Connection == "local" || !t.delegated && lookup.Values.At("ansible_delegated_vars") != nil
	if !t.local && !t.container() && !slices.Contains([]string{"ssh", "openssh"}, t.Connection) {
		return t, sdk.Errorf("synchronize reaches a host by ssh, docker or podman, but this one has the connection %s", t.Connection).Fix("use copy or fetch")
	}
	return t, nil
}

func (t route) argument(name string) string {
	text, _ := t.Arguments.At(name).(string)
	return text
}

func (t route) container() bool { return t.Connection == "docker" || t.Connection == "podman" }

// onController reports whether rsync starts on the controller, and not on the task's target.
func (t route) onController() bool { return !t.local && !t.delegated }

// sudo returns the program through which rsync becomes another user on the task's host, if any.
func (t route) sudo() string {
	if t.local || t.container() || t.BecomeMethod != "sudo" {
		return ""
	}
	return cmp.Or(t.BecomeProgram, "sudo")
}

// remote returns a path on the task's host as rsync takes it. One with a colon names its own host.
func (y *synchronize) remote(t route, path string) string {
	if t.local || strings.HasPrefix(path, "rsync://") {
		return path
	}
	user, host := "", t.argument("host")
	if y.setUser && t.argument("user") != "" && !t.container() {
		user = t.argument("user") + "@"
	}
	before, _, hasColon := strings.Cut(path, ":")
	switch named := hasColon && !strings.Contains(before, "/"); {
	case named && strings.Contains(before, "@"):
		return path
	case named:
		return user + path
	case strings.Contains(host, ":"):
		return user + "[" + host + "]:" + path
	}
	return user + host + ":" + path
}

// shell returns the command by which rsync logs in.
func (y *synchronize) shell(t route) string {
	if t.container() {
		line := sdk.Quote(cmp.Or(t.argument("executable"), t.Connection)) + " " + t.argument("extra_args") + " exec -i"
		if user := cmp.Or(t.BecomeUser, t.argument("user")); user != "" {
			line += " -u " + sdk.Quote(user)
		}
		return line
	}
	words := []string{"ssh"}
	if !y.multiplex {
		words = append(words, "-S", "none")
	}
	if key := cmp.Or(y.key, t.argument("private_key_file")); key != "" {
		words = append(words, "-i", key)
	}
	port := t.argument("port")
	if y.port != 0 {
		port = strconv.Itoa(y.port)
	}
	if port != "" {
		words = append(words, "-o", "Port="+port)
	}
	if !y.verifyHost {
		words = append(words, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	line := sdk.Quote(words...)
	for _, name := range []string{"ssh_args", "ssh_common_args", "ssh_extra_args"} {
		if y.sshArgs && t.argument(name) != "" {
			line += " " + t.argument(name)
		}
	}
	return line
}
