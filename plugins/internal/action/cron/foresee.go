package cron

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const spool = "/var/spool/cron"

// foreseeCrontab changes listed to the crontab that a plan leaves, and returns the name of its note.
func foreseeCrontab(h *sdk.Host, user string, listed *string) (note string, err error) {
	if !h.Plan {
		return "", nil
	}
	if user == "" {
		who := tool.Query("id", "-un")
		who.Incidental = true
		if user, err = tool.Output(h, "cannot tell whose crontab it is", who); err != nil {
			return "", err
		}
	}
	note = "crontab/" + strings.TrimSpace(user)
	notes, err := foresee.Recall(h, note)
	switch text, noted := notes[note]; {
	case err != nil:
		return "", err
	case noted && withoutBanner(*listed) != *listed:
		err = foresee.Unsure(h, "the lines that crontab adds to what an earlier task installs")
		fallthrough
	case noted:
		*listed = text
	}
	return note, cmp.Or(err, foresee.Reads(h, spool))
}

func foretellCrontab(h *sdk.Host, note string, text files.Text) error {
	return foresee.Tell(h, abi.Foresee{Note: abi.DictOf(note, text.Data), Touches: []string{spool}})
}

// intent names the lines that come and go. Of those that go, which the task has not
// written and which may hold a secret, it gives only the number.
func intent(user string, old, text files.Text) string {
	without := func(a, b files.Text) []string {
		others := b.Lines()
		return slices.DeleteFunc(a.Lines(), func(line string) bool { return slices.Contains(others, line) })
	}
	line := sdk.Quote(append([]string{"crontab"}, tool.Flag(user != "", "-u", user)...)...)
	if added := without(text, old); len(added) > 0 {
		line += ", adding " + strings.Join(added, " | ") // unquoted, so that a secret in one is recognised and masked
	}
	if gone := len(without(old, text)); gone > 0 {
		line += sdk.Sprintf(", removing %d of its lines", gone)
	}
	return line
}
