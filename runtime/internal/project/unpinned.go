package project

import (
	"os"
	"path/filepath"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

// NoteUnpinned names the modules that roles and collections carry and that the project has not
// pinned, which may be why its playbooks do not load.
func (p *Project) NoteUnpinned(playbooks []string) {
	var dirs []string
	for _, path := range playbooks {
		dirs = append(dirs, filepath.Dir(path))
	}
	pins, err := store.ReadProject(store.Options{Config: p.Settings.File, Shelves: parcel.ShelvesOf(p.Settings, dirs...)})
	if err != nil {
		return // opening the project has said so
	}
	for _, module := range pins.Unpinned() {
		p.options.Log(event.Message{Level: event.Notice, Text: module.Advice()})
	}
}

// warnOfOtherLocks names each lock file that lies beside a playbook, or a folder above it, and is not
// the one in force. The run would take whatever roles of those names the machine has.
func (p *Project) warnOfOtherLocks(playbooks []string) {
	own, err := os.Stat(p.Settings.ProjectDir)
	if err != nil {
		return
	}
	seen := map[string]bool{}
	for _, path := range playbooks {
		for _, dir := range []string{filepath.Dir(path), filepath.Join(filepath.Dir(path), "..")} {
			if info, err := os.Stat(dir); err != nil || os.SameFile(info, own) || seen[dir] {
				break
			}
			seen[dir] = true
			if lock, err := lockfile.Read(dir); err == nil && (lock.PinsRequirements() || len(lock.Modules) > 0) {
				p.options.warn(problem.At(lock.Pos(), "what it pins is not used, since it is not in the project's folder, %s", p.Settings.ProjectDir).
					Fix("start drover in %s, or name a drover.toml there in DROVER_CONFIG", dir).Error())
				break
			}
		}
	}
}
