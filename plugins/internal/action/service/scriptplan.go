package service

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// runlevelFolders hold the links that start scripts.
var runlevelFolders = []string{"/etc/rc0.d", "/etc/rc1.d", "/etc/rc2.d", "/etc/rc3.d", "/etc/rc4.d", "/etc/rc5.d", "/etc/rc6.d", "/etc/rcS.d", "/etc/runlevels"}

// id names the service in notes as systemd would, since a playbook may reach it both ways.
func (a scriptTask) id() string { return unitID(files.Base(a.name)) }

// foresee changes c from what the target has now to what a plan leaves.
func (a scriptTask) foresee(h *sdk.Host, c *condition) error {
	if !h.Plan {
		return nil
	}
	notes, err := foresee.Recall(h, "service/")
	if err != nil {
		return err
	}
	running, enabled := notes[runningNote+a.id()], notes[enabledNote+a.id()]
	if running == yes || running == no {
		c.running, c.crashed = sdk.Optional[bool]{Value: running == yes, Set: true}, false
	}
	if enabled == yes || enabled == no {
		c.enabled, c.registered = enabled == yes, true
	}
	switch {
	case a.state != "" && a.state != "restarted" && running == unknown:
		err = foresee.Unsure(h, "whether "+a.name+" runs after an earlier task")
	case a.enabled.Set && (enabled == unknown || enabled != "" && a.someLevels()), notes[maskedNote+a.id()] != "":
		err = foresee.Unsure(h, "whether "+a.name+" is enabled after an earlier task")
	}
	read := []string{files.Join("/etc/init.d", a.name)}
	if a.enabled.Set {
		read = append(read, runlevelFolders...)
	}
	if c.systemd {
		for _, folder := range unitFolders {
			read = append(read, folder+"/"+a.id())
		}
	}
	return cmp.Or(err, foresee.Reads(h, read...))
}

func (a scriptTask) someLevels() bool { return len(a.runlevels) > 0 || a.runlevel != "" }

// foretell tells a plan what the commands and verbs that it has recorded would do.
func (a scriptTask) foretell(h *sdk.Host, c condition, commands [][]string, verbs []string) error {
	if len(commands)+len(verbs) == 0 {
		return nil
	}
	news := abi.Foresee{Unknown: []string{"stdout", "stderr"}}
	if len(commands) > 0 {
		news.Touches = runlevelFolders
		news.Note.Set(enabledNote+a.id(), either(a.someLevels(), unknown, either(a.enabled.Value, yes, no)))
	}
	if len(verbs) > 0 {
		news.Touches = append(slices.Clip(news.Touches), runFolder)
	}
	if len(verbs) > 0 && !slices.Contains(verbs, "reload") {
		// systemd answers for a script's status, and need not have heard that it ran.
		news.Note.Set(runningNote+a.id(), either(c.systemd, unknown, either(a.state == "stopped", no, yes)))
	}
	return foresee.Tell(h, news)
}
