package project

import (
	"path/filepath"

	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/event"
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
