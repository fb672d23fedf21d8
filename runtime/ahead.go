package runtime

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/drover-run/drover/plugins"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/target/ahead"
)

// readAhead returns the run's reader, which is nil if that is turned off, and what
// to call when the run is over.
func (p *Project) readAhead(loaded *project.Project) (_ *ahead.Reader, save func()) {
	if !p.settings.ReadAhead {
		return nil, func() {}
	}
	reader, file := ahead.New(), p.hintsFile(loaded)
	reader.Load(file)
	return reader, func() {
		_ = reader.Save(file, loaded.Reader.Secrets()) // without it the next run only takes longer
	}
}

// hintsFile is shared by the runs that are likely to ask the same of their hosts.
func (p *Project) hintsFile(loaded *project.Project) ahead.File {
	r, s := &p.request, p.settings
	dir := s.CacheDir
	if user, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(user, "drover")
	}
	here, err := os.Getwd()
	if dir == "" || err != nil || r.AdHoc != nil || r.Transient {
		return ahead.File{}
	}
	hashes := loaded.Plugins.Hashes()
	return ahead.File{
		Dir:     filepath.Join(dir, "hints"),
		Project: fmt.Sprintf("%q %q %q %q %q %v", here, r.Playbooks, s.Inventory, s.Tags, s.SkipTags, r.Check),
		Build:   hashes[string(plugins.Core)] + " " + hashes[string(plugins.Extras)],
		Keys:    seal.From(s),
	}
}
