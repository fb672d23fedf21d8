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

// hintsFile is shared by the runs that are likely to ask the same of their hosts. The
// inventory has no part in that, since it is often made anew for each run.
func (p *Project) hintsFile(loaded *project.Project) ahead.File {
	r, s := &p.request, p.settings
	dir := s.CacheDir
	if user, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(user, "drover")
	}
	if dir == "" || r.AdHoc != nil || r.Transient {
		return ahead.File{}
	}
	playbooks := make([]string, len(r.Playbooks))
	for i, path := range r.Playbooks {
		playbooks[i], _ = filepath.Abs(path) // it has been read, so the folder is known
	}
	hashes := loaded.Plugins.Hashes()
	return ahead.File{
		Dir:     filepath.Join(dir, "hints"),
		Project: fmt.Sprintf("%q %q %q %v", playbooks, s.Tags, s.SkipTags, r.Check),
		Build:   hashes[string(plugins.Core)] + " " + hashes[string(plugins.Extras)],
		Keys:    seal.From(s),
	}
}
