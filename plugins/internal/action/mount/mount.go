// Package mount holds the action that mounts file systems and edits fstab.
package mount

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[mount]("ansible.posix.mount", "ansible.builtin.mount")}

const defaultTable = "/etc/fstab"

type mount struct {
	entry
	state, table         string
	boot, backup, secret bool
}

func (a *mount) Declare(s *sdk.Spec) {
	s.Doc("Mounts and unmounts a file system on Linux, and keeps its line in fstab. If a mount fails, fstab is put back. " +
		"Network file systems have not been tried.")
	s.CheckMode()
	s.Path(&a.path, "path", "The mount point.").Aliases("name").Required()
	s.String(&a.state, "state", "present and absent_from_fstab only edit fstab. unmounted, remounted and ephemeral (mounted) leave it alone. "+
		"mounted does both. absent removes the line and, if there was one, unmounts and removes the empty mount point.").
		Choices("absent", "absent_from_fstab", "ephemeral", "mounted", "present", "remounted", "unmounted").Required()
	s.Path(&a.source, "src", "The device, or whatever else is mounted.")
	s.String(&a.kind, "fstype", "The file system's type.")
	s.String(&a.options, "opts", "Its options, if not defaults.")
	s.Bool(&a.secret, "opts_no_log", "Keep the options out of the result, the diff and mount's command line.")
	s.String(&a.dump, "dump", "The fifth field of its line.").Default("0")
	s.String(&a.pass, "passno", "The sixth: its turn in fsck.").Default("0")
	s.Bool(&a.boot, "boot", "false adds the option noauto.").Default(true)
	s.Path(&a.table, "fstab", "The file to use as fstab.").Default(defaultTable)
	s.Bool(&a.backup, "backup", "Keep the old fstab beside the new one.")
	for _, state := range []string{"mounted", "present", "ephemeral"} {
		s.RequiredIf("state", state, "src", "fstype")
	}
	s.Returns("name", "The mount point.")
	s.Returns("opts", "The options as fstab has them.")
	s.Returns("backup_file", "The old fstab's copy, or nothing.")
}

// A point is the state of a mount point.
type point struct {
	exists, mounted bool
	fromSource      bool // what is mounted is what the task names
	bound           bool // it is a folder of the file system that the mount point lies in
	current         entry
}

// observe takes a path and a source. It prints whether the path exists, where it
// leads, whether it is bound to the source, the source's device, whether it is on its
// parent's file system, and the mounts.
const observe = `[ -e "$1" ] && echo yes || echo
printf '%s\n' "$(readlink -f -- "$1" || printf %s "$1")"
[ "$1" -ef "$2" ] && echo yes || echo
case $2 in /*) echo "$(readlink -f "$2")" ;; *=*) echo "$(findfs "$2" 2>/dev/null)" ;; *) echo ;; esac
case $2 in /*) [ -d "$2" ] && ! [ "$1" -ef "$2" ] && ! [ "$1" -ef / ] && set -- $(stat -c %d -- "$1/" "$1/.." 2>/dev/null) && [ "$1" = "${2-none}" ] && printf yes ;; esac; echo
cat /proc/self/mounts`

func (a *mount) parsePoint(output string) point {
	lines := append(strings.Split(output, "\n"), "", "", "", "")
	p := point{exists: lines[0] != "", bound: lines[4] != ""}
	for _, line := range lines[5:] {
		if m, ok := parseEntry(line); ok && m.path == lines[1] {
			p.current, p.mounted, p.fromSource = m, true, lines[2] != "" || m.source == a.source || m.source == lines[3]
		}
	}
	return p
}

// A plan's steps are taken in the order of its fields.
type plan struct{ unmount, mkdir, edit, mount, remount, rmdir bool }

func (a *mount) listed() bool { return a.state == "present" || a.state == "mounted" }

func (a *mount) plan(table files.Text, p point) (plan, error) {
	edit := a.edited(table) != table
	// No remount changes which folder is bound, so another is mounted over it.
	there := p.mounted && (p.fromSource || !p.bound)
	switch a.state {
	case "mounted":
		return plan{mkdir: !p.exists, edit: edit, mount: !there, remount: there && edit}, nil
	case "ephemeral":
		if there && !p.fromSource {
			return plan{}, sdk.Errorf("Ephemeral mount point is already mounted with a different source than the specified one").Fix("unmount " + a.path + " first")
		}
		return plan{mkdir: !p.exists, mount: !there, remount: there}, nil
	case "remounted":
		return plan{remount: true}, nil
	case "unmounted":
		return plan{unmount: p.mounted}, nil
	case "absent":
		return plan{unmount: edit && p.mounted, edit: edit, rmdir: edit && p.exists}, nil
	}
	return plan{edit: edit}, nil
}

func (a *mount) Run(h *sdk.Host, r *sdk.Result) error {
	switch {
	case a.path == "" || strings.Contains(a.path, "\n"):
		return sdk.Errorf("%q is not a mount point", a.path).Fix("give a path of one line")
	case a.listed() && (a.source == "" || a.kind == "" || a.dump == "" || a.pass == ""):
		return sdk.Errorf("src, fstype, dump and passno may not be empty").Fix(`fstab writes "none" or 0 for a field that has no use`)
	}
	a.options = cmp.Or(a.options, "defaults")
	if !a.boot {
		a.options += ",noauto" // even a second time, so that the line is the one Ansible writes
	}
	a.report(r)
	table, found, err := a.observe(h)
	if err != nil {
		return err
	}
	p, err := a.plan(table, found)
	if rest, _ := a.edit(table, false); strings.HasPrefix(a.state, "absent") && a.find(rest) != (entry{}) {
		r.Warn("a line for %s stays in %s: only one of six fields and no comment is removed", a.path, a.table)
	}
	if err != nil || p == (plan{}) {
		return err
	}
	err = a.apply(h, r, p, table, found)
	r.Changed = err == nil
	return err
}

func (a *mount) observe(h *sdk.Host) (files.Text, point, error) {
	look := tool.QueryScript(observe, a.path, a.source)
	table, err := files.Look(h, a.table, look)
	return table, a.parsePoint(look.Stdout), cmp.Or(err, tool.Failure("cannot list the mounts", look))
}

func (a *mount) report(r *sdk.Result) {
	r.Dict = abi.DictOf("name", a.path, "opts", a.options, "dump", a.dump, "passno", a.pass, "fstab", a.table, "boot", "yes", "backup_file", "")
	if a.secret {
		r.Set("opts", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
	}
	if !a.boot {
		r.Set("boot", "no")
	}
	if a.source != "" {
		r.Set("src", a.source)
	}
	if a.kind != "" {
		r.Set("fstype", a.kind)
	}
}
