// Package rsync holds synchronize, which runs rsync between the controller, or the
// host that a task is delegated to, and the task's own host.
package rsync

import (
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

type synchronize struct {
	src                                         sdk.File
	dest, mode, remoteProgram, key              string
	port, timeout                               int
	options, linkDests                          []string
	archive                                     bool
	setUser, sshArgs, verifyHost, multiplex     bool
	parts                                       [len(archived)]sdk.Optional[bool]
	delay, compress, remove, existing, checksum bool
	copyLinks, dirs, partial                    bool
}

func (y *synchronize) Declare(s *sdk.Spec) {
	s.Doc("Copies a tree with rsync, which both ends need. It runs on the controller, or on the host that the task is delegated to, and logs in by itself with the system's ssh.")
	s.CheckMode()
	s.File(&y.src, "src", "What to copy. A directory with a final / gives only its contents.").Required()
	s.String(&y.dest, "dest", "Where to.").Required()
	s.String(&y.mode, "mode", "push copies to the task's host, and pull from it.").Default("push").Choices("pull", "push")
	s.Bool(&y.archive, "archive", "Turn on recursive, links, perms, times, owner and group, and copy devices.").Default(true)
	for i, o := range archived {
		sdk.Opt(s.Bool, &y.parts[i], o.name, o.doc+" The default is archive's value.")
	}
	s.Bool(&y.delay, "delay_updates", "Put all the files in place at the end, and follow each .rsync-filter.").Default(true)
	s.Bool(&y.compress, "compress", "Compress on the way.").Default(true)
	s.Bool(&y.remove, "delete", "Delete from dest what src lacks.").Default(false)
	s.Bool(&y.existing, "existing_only", "Make no new files.").Default(false)
	s.Bool(&y.checksum, "checksum", "Compare contents, and not times and sizes.").Default(false)
	s.Bool(&y.copyLinks, "copy_links", "Copy what links point to.").Default(false)
	s.Bool(&y.dirs, "dirs", "Copy directories without entering them.").Default(false)
	s.Bool(&y.partial, "partial", "Keep a file that was cut off, to go on from.").Default(false)
	s.Strings(&y.linkDests, "link_dest", "Directories whose equal files are hard-linked, and not copied.")
	s.Strings(&y.options, "rsync_opts", "More options for rsync. They are split and unquoted as by a shell.")
	s.String(&y.remoteProgram, "rsync_path", "The command that runs rsync on the task's host. With become the default uses sudo.")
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

// marker tells the lines that itemize a change from rsync's other output.
const marker = "<<CHANGED>>"

// ownShell reports whether the login is ours to arrange.
func (y *synchronize) ownShell(src, dest string) bool {
	return strings.Contains(src+dest, ":") && !strings.HasPrefix(src, "rsync://") && !strings.HasPrefix(dest, "rsync://") &&
		!slices.ContainsFunc(y.options, func(o string) bool { return strings.Contains(o, "--rsh") })
}

// commandLine returns rsync's command as a line, since rsync_opts are parts of one.
func (y *synchronize) commandLine(t route, src, dest string, check bool) string {
	words := []string{sdk.Quote(t.program)}
	add := func(on bool, more ...string) {
		if on {
			words = append(words, more...)
		}
	}
	add(y.delay, "--delay-updates", "-F")
	add(y.compress, "--compress")
	add(y.timeout > 0, "--timeout="+strconv.Itoa(y.timeout))
	add(check, "--dry-run")
	add(y.remove, "--delete-after")
	add(y.existing, "--existing")
	add(y.checksum, "--checksum")
	add(y.copyLinks, "--copy-links")
	add(y.archive, "--archive")
	for i, o := range archived {
		part := y.parts[i]
		add(y.archive && part.Set && !part.Value, "--no-"+o.name)
		add(!y.archive && part.Value, "--"+o.name)
	}
	add(y.dirs, "--dirs")
	add(y.ownShell(src, dest), "--rsh="+sdk.Quote(y.shell(t)))
	add(y.ownShell(src, dest) && t.container(), "--blocking-io")
	add(y.remoteProgram != "", "--rsync-path="+sdk.Quote(y.remoteProgram))
	add(y.remoteProgram == "" && t.sudo() != "", "--rsync-path="+sdk.Quote(t.sudo()+" -u "+sdk.Quote(t.BecomeUser)+" rsync"))
	add(true, y.options...)
	add(y.partial, "--partial")
	add(len(y.linkDests) > 0, "-H")
	for _, dir := range y.linkDests {
		add(true, "--link-dest="+sdk.Quote(dir))
	}
	add(true, "--out-format="+sdk.Quote(marker+"%i %n%L"), sdk.Quote(files.Operand(src), files.Operand(dest)))
	return strings.Join(words, " ")
}

// prepare returns the command line, and the operation that runs it.
func (y *synchronize) prepare(h *sdk.Host, t route) (line string, run abi.Exec, err error) {
	src, dest, err := y.paths(h, t)
	if err != nil {
		return "", run, err
	}
	paths := []*string{&src, &dest, &y.key}
	for i := range y.linkDests {
		if y.linkDests[i], err = anchor(h, y.linkDests[i], 0); err != nil {
			return "", run, err
		}
		paths = append(paths, &y.linkDests[i])
	}
	for _, p := range paths {
		if *p, err = expand(h, t, *p); err != nil {
			return "", run, err
		}
	}
	run.Scratch = h.Check // rsync then only tells what it would do
	line = y.commandLine(t, src, dest, run.Scratch)
	argv, err := sdk.Split(line)
	if err != nil {
		return line, run, sdk.Errorf("rsync_opts: %w", err).Fix("close each quote")
	}
	for i := range argv[:len(argv)-2] { // the paths have been expanded
		if argv[i], err = expand(h, t, argv[i]); err != nil {
			return line, run, err
		}
	}
	ownProgram := y.remoteProgram == "" && t.sudo() != "" && !strings.Contains(strings.Join(y.options, " "), "--rsync-path")
	run.Argv, run.Env, err = withPasswords(argv, t, y.ownShell(src, dest), ownProgram)
	return line, run, err
}

func (y *synchronize) Run(h *sdk.Host, r *sdk.Result) error {
	t, err := findRoute(h)
	if err != nil {
		return err
	}
	if t.BecomeMethod != "" && !t.local && !t.container() && t.sudo() == "" && y.remoteProgram == "" {
		r.Warn("rsync runs as the login user: synchronize becomes another only by sudo, and not by %s. Set rsync_path to a command that does.", t.BecomeMethod)
	}
	line, run, err := y.prepare(h, t)
	if err != nil {
		return err
	}
	if r.Set("cmd", line); t.onController() {
		here := abi.Run{Argv: run.Argv, Env: run.Env, AsTask: true, Scratch: run.Scratch}
		err = h.Do(&here)
		run.Status, run.Stdout, run.Stderr = here.Status, here.Stdout, here.Stderr
	} else {
		err = h.Do(&run)
	}
	if err != nil {
		return sdk.Errorf("rsync could not be run: %v", err).Fix("install it at both ends")
	}
	if r.Set("rc", run.Status); run.Status != 0 {
		return sdk.Errorf("%s", run.Stderr)
	}
	// rsync itemizes no file that it links, but does say that it made their folder.
	r.Changed = strings.Contains(run.Stdout, marker) || len(y.linkDests) > 0 && strings.Contains(run.Stdout, "created directory ")
	out := strings.ReplaceAll(run.Stdout, marker, "")
	r.Set("msg", out)
	r.Set("stdout_lines", append([]string{}, strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })...))
	if h.Diff {
		r.Set("diff", abi.DictOf("prepared", out))
	}
	return nil
}
