// Package cron holds the action that edits crontabs.
package cron

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[cron]("ansible.builtin.cron")}

type cron struct {
	name, user, file, state string
	job                     sdk.Optional[string]
	when                    [5]string
	special, after, before  string
	env, disabled, backup   bool
}

func (a *cron) Declare(s *sdk.Spec) {
	s.Doc(`Adds, changes or removes a job or a variable in a crontab. A job is known by the line "#Ansible: NAME" above it.`)
	s.CheckMode()
	s.String(&a.name, "name", "The name of the job or the variable.").Required()
	sdk.Opt(s.String, &a.job, "job", "The command, or the variable's value. cron reads a % as a line break unless it has a backslash.").Aliases("value")
	s.String(&a.state, "state", "Whether it should be there.").Choices("absent", "present").Default("present")
	s.String(&a.user, "user", "Whose crontab it is, if not the current user's. With cron_file, who runs the job.")
	s.Path(&a.file, "cron_file", "A file to edit instead, as seen from /etc/cron.d. It is deleted when its last job goes, and nothing else is in it.")
	s.String(&a.when[0], "minute", "The minute, as crontab(5) writes it.").Default("*")
	s.String(&a.when[1], "hour", "The hour.").Default("*")
	s.String(&a.when[2], "day", "The day of the month.").Aliases("dom").Default("*")
	s.String(&a.when[3], "month", "The month.").Default("*")
	s.String(&a.when[4], "weekday", "The day of the week.").Aliases("dow").Default("*")
	s.String(&a.special, "special_time", "A time by name, in place of those five.").Choices("annually", "daily", "hourly", "monthly", "reboot", "weekly", "yearly")
	s.Bool(&a.disabled, "disabled", "Write the job as a comment.")
	s.Bool(&a.env, "env", "Manage a variable, not a job. A new one goes first.")
	s.String(&a.after, "insertafter", "Put a new variable after this one.")
	s.String(&a.before, "insertbefore", "Put a new variable before this one.")
	s.Bool(&a.backup, "backup", "Keep the old crontab in a temporary file.")
	s.Exclusive("insertafter", "insertbefore")
	s.Returns("jobs", "The names of the crontab's jobs.")
	s.Returns("envs", "The names of its variables.")
	s.Returns("backup_file", "The copy, if one was made.")
}

func (a *cron) check() error {
	a.job.Value = strings.Trim(a.job.Value, "\r\n")
	present := a.state == "present"
	switch {
	case a.file == "/etc/crontab":
		return sdk.Errorf("Will not manage /etc/crontab via cron_file, see documentation.").Fix("name a file of its own in /etc/cron.d")
	case a.special != "" && a.when != [5]string{"*", "*", "*", "*", "*"}:
		return sdk.Errorf("You must specify time and date fields or special time.").Fix("leave out one or the other")
	case present && !a.job.Set:
		return sdk.Errorf("You must specify 'job' to install a new cron job or variable")
	case present && a.file != "" && a.user == "" && !a.env:
		return sdk.Errorf("To use cron_file=... parameter you must specify user=... as well")
	case present && !a.env && a.after+a.before != "":
		return sdk.Errorf("Insertafter and insertbefore parameters are valid only with env=yes")
	case a.env && (a.name == "" || strings.ContainsAny(a.name, " \t=")):
		return sdk.Errorf("Invalid name for environment variable").Fix("give a name with neither a space nor =")
	}
	return cmp.Or(tool.OneLine("job", a.job.Value), tool.OneLine("each of name, user and the times", a.name+a.user+strings.Join(a.when[:], "")))
}

func (a *cron) Run(h *sdk.Host, r *sdk.Result) error {
	if err := a.check(); err != nil {
		return err
	}
	var old, text files.Text
	transform := func(found files.Text) (_ files.Text, err error) {
		old = found
		text, err = a.plan(old)
		return text, err
	}
	var err error
	if a.file == "" {
		err = editCrontab(h, r, a.user, transform)
	} else {
		r.Set("cron_file", a.file)
		if name := files.Base(a.file); strings.ContainsAny(name, ". ~") {
			r.Warn("some crons skip a file named like %q: use only letters, digits, - and _", name)
		}
		var editor files.Editor
		_, err = editor.Edit(h, r, files.Join("/etc/cron.d", a.file), func(found files.Text) (files.Text, error) {
			if editor.Mode = ""; !found.Exists {
				editor.Mode = "0644" // whatever the umask, since cron skips a file that others may write
			}
			return transform(found)
		})
	}
	if err != nil {
		return err
	}
	jobs, variables := names(linesOf(text))
	r.Set("jobs", jobs)
	r.Set("envs", variables)
	if old.Exists && !text.Exists {
		r.Set("state", a.state)
	}
	if a.backup && r.Changed {
		// Not beside the file, where cron might run it.
		keep := tool.Script(`copy=$(mktemp "${TMPDIR:-/tmp}/crontabXXXXXXXX") && cat >"$copy" && printf %s "$copy"`)
		keep.Stdin = &abi.Content{Data: old.Data}
		if err = tool.Apply(h, r, "cannot write the backup", keep); keep.Stdout != "" {
			r.Set("backup_file", keep.Stdout)
		}
	}
	return err
}
