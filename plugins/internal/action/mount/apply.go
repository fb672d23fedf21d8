package mount

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// makePoint prints the folders that it makes, the deepest first.
const makePoint = `d=$1; while [ ! -e "$d" ]; do printf '%s\n' "$d"; d=$(dirname -- "$d"); done; mkdir -p -- "$1"`

func (a *mount) apply(h *sdk.Host, r *sdk.Result, p plan, table files.Text, found point) (err error) {
	if p.unmount {
		if err := tool.Apply(h, nil, "Error unmounting "+a.path, a.umount()); err != nil {
			return err
		}
	}
	made := tool.Script(makePoint, a.path)
	if p.mkdir {
		if err := tool.Apply(h, nil, "Error making dir "+a.path, made); err != nil {
			return err
		}
	}
	_, displaced := a.edit(table, a.listed())
	if p.edit {
		if err := a.write(h, r, a.backup, a.edited); err != nil {
			return err
		}
	}
	if p.remount && p.edit && displaced != (entry{}) && displaced.source != a.source && !h.Check {
		r.Warn("%s keeps its old source until it is unmounted and mounted again", a.path)
	}
	if p.mount || p.remount {
		if lost, err := a.attach(h, p.remount, cmp.Or(a.find(table), found.current)); err != nil {
			return a.undo(h, err, attempt{p.edit, table, displaced, tool.Lines(made.Stdout), lost})
		}
	}
	if p.rmdir {
		err = tool.Apply(h, nil, "Error rmdir "+a.path, tool.Command("rmdir", "--", a.path))
	}
	return err
}

// edited returns a table as the task wants it.
func (a *mount) edited(old files.Text) files.Text {
	table, _ := a.edit(old, a.listed())
	return table
}

func (a *mount) write(h *sdk.Host, r *sdk.Result, backup bool, change func(files.Text) files.Text) error {
	quiet := *h
	quiet.Diff = h.Diff && !a.secret
	editor := files.Editor{Backup: backup, Parents: &files.Attrs{}, Attrs: files.Attrs{UnsafeWrites: true}}
	done, err := editor.Edit(&quiet, r, a.table, func(old files.Text) (files.Text, error) { return change(old), nil })
	r.Set("backup_file", done.Backup)
	return err
}

func (a *mount) umount() *abi.Exec { return tool.Command("umount", "--", a.path) }

// withTable mounts by a line of fstab that it reads from its input. The line is only ever
// in memory, in a file that has lost its name before anything is written to it.
const withTable = `table=$(mktemp /dev/shm/table.XXXXXX) && exec 3>"$table" 4<"$table" && rm "$table" && cat >&3 && exec mount -T /proc/self/fd/4 "$@"`

// command returns the mount command. Only ephemeral and remounted give it the options,
// which for remounted add to those of the mount as it is known.
func (a *mount) command(h *sdk.Host, again bool, known entry) (*abi.Exec, error) {
	args, line := tool.Flag(again, "-o", "remount"), a.entry
	var err error
	if !a.listed() && a.options != "defaults" {
		if line.options, err = files.Expand(h, a.options); a.secret {
			if a.state == "remounted" {
				line.source, line.kind, line.options = known.source, known.kind, known.options+","+line.options
			}
			run := tool.Script(withTable, append(args, "--target", a.path)...)
			run.Stdin = &abi.Content{Data: line.String() + "\n"}
			return run, err
		}
		args = append(args, "-o", line.options)
	}
	if a.state == "ephemeral" {
		return tool.Command(slices.Concat([]string{"mount", "-t", a.kind}, args, []string{"--", a.source, a.path})...), err
	}
	return tool.Command(slices.Concat([]string{"mount"}, args, tool.Flag(a.table != defaultTable, "-T", a.table), []string{"--", a.path})...), err
}

func (a *mount) mount(h *sdk.Host, what string, again bool, known entry) error {
	run, err := a.command(h, again, known)
	if err == nil {
		err = tool.Apply(h, nil, what, run)
	}
	return err
}

// attach mounts or remounts. What cannot be remounted is unmounted and mounted, unless
// that would drop options which only this task has.
func (a *mount) attach(h *sdk.Host, again bool, known entry) (unmounted bool, err error) {
	what := "Error mounting " + a.path
	err = a.mount(h, what, again, known)
	if err == nil || !again || a.state == "remounted" && a.options != "defaults" {
		return false, err
	}
	if busy := tool.Apply(h, nil, what, a.umount()); busy != nil {
		return false, err
	}
	return true, a.mount(h, what, false, known)
}

// An attempt is what was done for a mount that then failed.
type attempt struct {
	edited    bool
	before    files.Text
	displaced entry
	folders   []string
	unmounted bool
}

// undo takes an attempt back, since its line could stop the next boot.
func (a *mount) undo(h *sdk.Host, cause error, done attempt) error {
	var err error
	if done.edited {
		err = a.write(h, new(sdk.Result), false, func(now files.Text) (table files.Text) {
			switch {
			case now == a.edited(done.before):
				return done.before
			case done.displaced == entry{}: // another writer has come between, whose lines stay
				table, _ = a.edit(now, false)
			default:
				table, _ = done.displaced.edit(now, true)
			}
			return table
		})
	}
	if done.unmounted && err == nil {
		err = a.mount(h, "it is now unmounted", false, entry{})
	}
	if len(done.folders) > 0 && err == nil {
		err = tool.Apply(h, nil, "its mount point remains", tool.Command(append([]string{"rmdir", "--"}, done.folders...)...))
	}
	if err != nil {
		return sdk.Errorf("%w; and undoing that failed: %w", cause, err)
	}
	return cause
}
