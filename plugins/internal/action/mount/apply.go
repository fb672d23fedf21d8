package mount

import (
	"slices"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// makePoint prints the folders that it makes, the deepest first.
const makePoint = `d=$1; while [ ! -e "$d" ]; do printf '%s\n' "$d"; d=$(dirname -- "$d"); done; mkdir -p -- "$1"`

func (a *mount) apply(h *sdk.Host, r *sdk.Result, p plan, table files.Text) (err error) {
	if p.unmount {
		if _, err := tool.Output(h, "Error unmounting "+a.path, a.umount()); err != nil {
			return err
		}
	}
	var made string
	if p.mkdir {
		if made, err = tool.Output(h, "Error making dir "+a.path, tool.Script(makePoint, a.path)); err != nil {
			return err
		}
	}
	_, displaced := a.edit(table, a.listed())
	if p.edit {
		if err := a.write(h, r, a.entry, a.listed(), a.backup); err != nil {
			return err
		}
	}
	if p.remount && p.edit && displaced != (entry{}) && displaced.source != a.source {
		r.Warn("%s keeps its old source until it is unmounted and mounted again", a.path)
	}
	if p.mount || p.remount {
		if lost, err := a.attach(h, p.remount); err != nil {
			return a.undo(h, err, attempt{p.edit, displaced, tool.Lines(made), lost})
		}
	}
	if p.rmdir {
		_, err = tool.Output(h, "Error rmdir "+a.path, tool.Command("rmdir", "--", a.path))
	}
	return err
}

func (a *mount) write(h *sdk.Host, r *sdk.Result, e entry, present, backup bool) error {
	quiet := *h
	quiet.Diff = h.Diff && !a.secret
	editor := files.Editor{Backup: backup, Parents: &files.Attrs{}}
	done, err := editor.Edit(&quiet, r, a.table, func(old files.Text) (files.Text, error) {
		table, _ := e.edit(old, present)
		return table, nil
	})
	r.Set("backup_file", done.Backup)
	return err
}

func (a *mount) umount() *abi.Exec { return tool.Command("umount", "--", a.path) }

// command returns the mount command. Only ephemeral and remounted give it the options.
func (a *mount) command(again bool) []string {
	options := tool.Flag(again, "-o", "remount")
	if !a.listed() && a.options != "defaults" {
		options = append(options, "-o", a.options)
	}
	if a.state == "ephemeral" {
		return slices.Concat([]string{"mount", "-t", a.kind}, options, []string{"--", a.source, a.path})
	}
	return slices.Concat([]string{"mount"}, options, tool.Flag(a.table != defaultTable, "-T", a.table), []string{"--", a.path})
}

// attach mounts or remounts. What cannot be remounted is unmounted and mounted, unless
// that would drop options which fstab does not have.
func (a *mount) attach(h *sdk.Host, again bool) (unmounted bool, err error) {
	what := "Error mounting " + a.path
	_, err = tool.Output(h, what, tool.Command(a.command(again)...))
	if err == nil || !again || !a.listed() && a.options != "defaults" {
		return false, err
	}
	if _, busy := tool.Output(h, what, a.umount()); busy != nil {
		return false, err
	}
	_, err = tool.Output(h, what, tool.Command(a.command(false)...))
	return true, err
}

// An attempt is what was done for a mount that then failed.
type attempt struct {
	edited    bool
	displaced entry
	folders   []string
	unmounted bool
}

// undo takes an attempt back, since its line could stop the next boot.
func (a *mount) undo(h *sdk.Host, cause error, done attempt) error {
	var err error
	switch {
	case done.edited && done.displaced == entry{}:
		err = a.write(h, new(sdk.Result), a.entry, false, false)
	case done.edited:
		err = a.write(h, new(sdk.Result), done.displaced, true, false)
	}
	if done.unmounted && err == nil {
		_, err = tool.Output(h, "it is now unmounted", tool.Command(a.command(false)...))
	}
	if len(done.folders) > 0 && err == nil {
		_, err = tool.Output(h, "its mount point remains", tool.Command(append([]string{"rmdir", "--"}, done.folders...)...))
	}
	if err != nil {
		return sdk.Errorf("%w; and undoing that failed: %w", cause, err)
	}
	return cause
}
