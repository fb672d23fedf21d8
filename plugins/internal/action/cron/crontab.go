package cron

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// whose leaves -u out for one's own crontab, since only root may use it.
const whose = `user=$1; [ "$user" != "$(id -un)" ] || user=` + "\n"

// install replaces a crontab, unless it no longer has the checksum $2. crontab has no
// lock of its own, so writers take turns by one on their home folder.
const install = whose + `if command -v flock >/dev/null && [ -r "$HOME" ]; then exec 9<"$HOME"; flock 9; fi
[ "$(crontab ${user:+-u "$user"} -l 2>/dev/null </dev/null | sha1sum)" = "$2  -" ] || exit 75
crontab ${user:+-u "$user"} -`

const (
	overtaken = 75 // the status of install when another writer came first
	attempts  = 1000
)

// editCrontab is [files.Editor.Edit] for a user's crontab, which only crontab(1) may touch.
func editCrontab(h *sdk.Host, r *sdk.Result, user string, transform func(files.Text) (files.Text, error)) error {
	for range attempts {
		list := tool.Script(whose+`crontab ${user:+-u "$user"} -l`, user)
		if err := h.Do(list); err != nil {
			return err
		}
		// Any other failure, if taken for an empty crontab, would lose its jobs.
		if list.Status != 0 && !strings.Contains(list.Stderr, "no crontab") && !strings.Contains(list.Stderr, "No such file") {
			// In check mode, an earlier task would have added the user.
			if !h.Check || !strings.Contains(list.Stderr, "unknown") {
				return tool.Failure("cannot read the crontab", list)
			}
		}
		old := files.Text{Data: list.Stdout, Exists: true}
		text, err := transform(old)
		if err != nil || text == old {
			return err
		}
		if !h.Check {
			write := tool.Script(install, user, sdk.SHA1(old.Data))
			write.Stdin = &abi.Content{Data: text.Data}
			if _, err := tool.Output(h, "Failed to install new cronfile", write); write.Status == overtaken {
				continue
			} else if err != nil {
				r.Set("rc", write.Status)
				r.Set("stderr", write.Stderr)
				return err
			}
		}
		if r.Changed = true; h.Diff {
			r.Diff("crontab of "+cmp.Or(user, "the current user"), old.Data, text.Data)
		}
		return nil
	}
	return sdk.Errorf("the crontab changed under each of %d attempts to edit it", attempts).Fix("stop whatever keeps writing to it, and check that the target has sha1sum")
}
