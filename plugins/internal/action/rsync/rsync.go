// Package rsync holds synchronize, which runs rsync between the controller, or the
// host that a task is delegated to, and the task's own host.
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

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[synchronize]("ansible.posix.synchronize")}

// archived are the options that archive turns on, each of which can differ from it.
var archived = [...]struct{ name, doc string }{
	{"recursive", "Enter directories."},
	{"links", "Copy links as links."},
	{"perms", "Keep permissions."},
	{"times", "Keep modification times."},
	{"owner", "Keep owners."},
	{"group", "Keep groups."},
}

// switches are the options that stand for one of rsync's.
var switches = [...]struct {
	name, flag, doc string
	standard        bool
}{
	{"delay_updates", "--delay-updates", "Put all the files in place at the end.", true},
	{"compress", "--compress", "Compress on the way.", true},
	{"delete", "--delete-after", "Delete from dest what src lacks.", false},
	{"existing_only", "--existing", "Make no new files.", false},
	{"checksum", "--checksum", "Compare contents, and not times and sizes.", false},
	{"copy_links", "--copy-links", "Copy what links point to.", false},
	{"dirs", "--dirs", "Copy directories without entering them.", false},
	{"partial", "--partial", "Keep a file that was cut off, to go on from.", false},
}

type synchronize struct {
	src                                     sdk.File
	dest, mode, remoteProgram, key          string
	port, timeout                           int
	options, linkDests                      []string
	archive                                 bool
	setUser, sshArgs, verifyHost, multiplex bool
	parts                                   [len(archived)]sdk.Optional[bool]
	switches                                [len(switches)]bool
}

func (y *synchronize) Declare(s *sdk.Spec) {
	s.Doc("Copies a tree with rsync, which both ends need. It runs on the controller, or on the host that the task is delegated to, and logs in by itself with the system's ssh and a key.")
	s.CheckMode()
	s.File(&y.src, "src", "What to copy. A directory with a final / gives only its contents.").Required()
	s.String(&y.dest, "dest", "Where to.").Required()
	s.String(&y.mode, "mode", "push copies to the task's host, and pull from it.").Default("push").Choices("pull", "push")
	s.Bool(&y.archive, "archive", "Turn on recursive, links, perms, times, owner and group, and copy devices.").Default(true)
	for i, o := range archived {
		sdk.Opt(s.Bool, &y.parts[i], o.name, o.doc+" The default is archive's value.")
	}
	for i, o := range switches {
		s.Bool(&y.switches[i], o.name, o.doc).Default(o.standard)
	}
	s.Strings(&y.linkDests, "link_dest", "Directories whose equal files are hard-linked, and not copied.")
	s.Strings(&y.options, "rsync_opts", "More options for rsync.")
	s.String(&y.remoteProgram, "rsync_path", "The command that runs rsync on the task's host. With become the default uses sudo, which must need no password.")
	s.Int(&y.timeout, "rsync_timeout", "Seconds of silence after which rsync gives up.")
	s.Int(&y.port, "dest_port", "The SSH port, in place of the host's.")
	s.String(&y.key, "private_key", "The SSH key's file, in place of the host's.")
	s.Bool(&y.setUser, "set_remote_user", "Log in as the host's user. If false, ssh's configuration decides.").Default(true)
	s.Bool(&y.sshArgs, "use_ssh_args", "Pass on the host's ansible_ssh_args, ansible_ssh_common_args and ansible_ssh_extra_args.")
	s.Bool(&y.verifyHost, "verify_host", "Check the host's SSH key.")
	s.Bool(&y.multiplex, "ssh_connection_multiplexing", "Let ssh share connections, if its configuration says so.")
	s.Returns("stdout_lines", "What changed, as rsync itemizes it.")
	s.Returns("cmd", "The command that was run.")
}

// A route says how rsync reaches the task's host.
type route struct {
	host, user, port, key, sshArgs string
	program                        string // where rsync starts
	local                          bool   // both paths are on one machine
	delegated                      bool
	becomes                        string // the user to be on the task's host
}

func (y *synchronize) route(h *sdk.Host) (route, error) {
	lookup := abi.Variables{Names: []string{"inventory_hostname", "ansible_connection", "ansible_delegated_vars", "ansible_rsync_path", "ansible_ssh_host", "ansible_ssh_user", "ansible_ssh_port",
		"ansible_ssh_private_key_file", "ansible_private_key_file", "ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"}}
	if err := h.Do(&lookup); err != nil {
		return route{}, err
	}
	get := func(name string) string {
		if v := lookup.Values.At(name); v != nil {
			return files.Str(v)
		}
		return ""
	}
	connection := abi.ShortName(get("ansible_connection"))
	t := route{
		host: cmp.Or(get("ansible_ssh_host"), get("inventory_hostname")), user: get("ansible_ssh_user"), port: get("ansible_ssh_port"),
		key:       cmp.Or(get("ansible_ssh_private_key_file"), get("ansible_private_key_file")),
		sshArgs:   get("ansible_ssh_args") + " " + get("ansible_ssh_common_args") + " " + get("ansible_ssh_extra_args"),
		program:   cmp.Or(get("ansible_rsync_path"), "rsync"),
		delegated: h.Name != get("inventory_hostname"),
	}
	// A task that is delegated to its own host copies within that host.
	t.local = connection == "local" || !t.delegated && lookup.Values.At("ansible_delegated_vars") != nil
	if !t.local && !slices.Contains([]string{"ssh", "openssh", "paramiko", "paramiko_ssh", "smart", "local"}, connection) {
		return t, sdk.Errorf("synchronize reaches a host only by SSH, but this one has the connection %s", connection).Fix("use copy or fetch")
	}
	if h.Become && !t.local && !t.delegated && y.remoteProgram == "" {
		who := abi.Exec{Argv: []string{"id", "-un"}, Trim: true}
		if err := files.Apply(h, &who); err != nil {
			return t, err
		}
		t.becomes = who.Stdout
	}
	return t, nil
}

// marker tells the lines that itemize a change from rsync's other output.
const marker = "<<CHANGED>>"

func (y *synchronize) command(t route, src, dest string, check bool) []string {
	argv := []string{t.program, "-F"}
	add := func(on bool, words ...string) {
		if on {
			argv = append(argv, words...)
		}
	}
	for i, o := range switches {
		add(y.switches[i], o.flag)
	}
	add(y.archive, "--archive")
	for i, o := range archived {
		part := y.parts[i]
		add(y.archive && part.Set && !part.Value, "--no-"+o.name)
		add(!y.archive && part.Value, "--"+o.name)
	}
	add(check, "--dry-run")
	add(y.timeout > 0, "--timeout="+strconv.Itoa(y.timeout))
	if y.mode == "pull" {
		src = y.remote(t, src)
	} else {
		dest = y.remote(t, dest)
	}
	ownShell := slices.ContainsFunc(y.options, func(o string) bool { return strings.HasPrefix(o, "--rsh") })
	add(!t.local && !ownShell && !strings.HasPrefix(src, "rsync://") && !strings.HasPrefix(dest, "rsync://"), "--rsh="+y.shell(t))
	add(y.remoteProgram != "", "--rsync-path="+y.remoteProgram)
	add(t.becomes != "", "--rsync-path=sudo -n -u "+sdk.Quote(t.becomes)+" rsync")
	for _, option := range y.options {
		add(option != "", option) // rsync would take an empty one for the current directory
	}
	for _, dir := range y.linkDests {
		add(true, "--hard-links", "--link-dest="+dir)
	}
	return append(argv, "--out-format="+marker+"%i %n%L", "--", src, dest)
}

func (y *synchronize) remote(t route, path string) string {
	if t.local || strings.HasPrefix(path, "rsync://") {
		return path
	}
	host := t.host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if y.setUser && t.user != "" {
		host = t.user + "@" + host
	}
	return host + ":" + path
}

func (y *synchronize) shell(t route) string {
	words := []string{"ssh"}
	if !y.multiplex {
		words = append(words, "-S", "none")
	}
	if key := cmp.Or(y.key, t.key); key != "" {
		words = append(words, "-i", key)
	}
	if y.port != 0 {
		t.port = strconv.Itoa(y.port)
	}
	if t.port != "" {
		words = append(words, "-o", "Port="+t.port)
	}
	if !y.verifyHost {
		words = append(words, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	if !y.sshArgs {
		return sdk.Quote(words...)
	}
	return strings.TrimSpace(sdk.Quote(words...) + " " + t.sshArgs)
}

func (y *synchronize) Run(h *sdk.Host, r *sdk.Result) error {
	t, err := y.route(h)
	if err != nil {
		return err
	}
	src, dest, err := y.paths(h, t)
	if err != nil {
		return err
	}
	run := abi.Exec{Argv: y.command(t, src, dest, h.Check)}
	if r.Set("cmd", sdk.Quote(run.Argv...)); t.local || t.delegated {
		err = h.Do(&run)
	} else {
		here := abi.Run{Argv: run.Argv}
		err = h.Do(&here)
		run.Status, run.Stdout, run.Stderr = here.Status, here.Stdout, here.Stderr
	}
	if err != nil {
		return sdk.Errorf("rsync could not be run: %v", err).Fix("install it at both ends")
	}
	if r.Set("rc", run.Status); run.Status != 0 {
		return sdk.Errorf("%s", run.Stderr)
	}
	r.Changed = strings.Contains(run.Stdout, marker)
	out := strings.ReplaceAll(run.Stdout, marker, "")
	r.Set("msg", out)
	r.Set("stdout_lines", append([]string{}, strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })...))
	if h.Diff {
		r.Set("diff", abi.DictOf("prepared", out))
	}
	return nil
}

// paths resolves the path on the side where rsync starts. The other is rsync's to resolve.
func (y *synchronize) paths(h *sdk.Host, t route) (src, dest string, err error) {
	src, dest = y.src.Name, y.dest
	if y.mode == "push" && !strings.Contains(src, ":") && (!strings.HasPrefix(src, "/") || t.local || !t.delegated) {
		// An absolute path of the controller's is looked at too, so that the journal knows what was sent.
		if look := (abi.Inspect{Content: y.src.Content()}); h.Do(&look) == nil && !strings.HasPrefix(src, "/") {
			if src = look.Entry.Path; strings.HasSuffix(y.src.Name, "/") {
				src += "/"
			}
		}
	}
	if y.mode == "pull" && !strings.HasPrefix(dest, "/") && !strings.HasPrefix(dest, "~") && !t.local && !t.delegated {
		dir, err := h.Variable("playbook_dir")
		return src, files.Join(files.Str(dir), dest), err
	}
	if t.local || t.delegated && y.mode == "pull" {
		dest, err = files.Expand(h, dest)
	}
	return src, dest, err
}
