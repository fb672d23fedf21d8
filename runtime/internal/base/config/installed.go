package config

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

// findProject settles which folder has the project's lock file and installed requirements.
func (l *loader) findProject() {
	if l.Getenv("DROVER_CONFIG") != "" && l.s.File != "" {
		l.s.ProjectDir = filepath.Dir(l.s.File)
		return
	}
	info, err := os.Stat(l.Dir)
	l.s.ProjectDir, l.s.openProject = l.Dir, err == nil && info.Mode()&0o002 != 0
}

// WithInstalled returns s with the project's installed roles and collections, if it has
// any, before all others.
func (s *Settings) WithInstalled() *Settings {
	installed := lockfile.Installed(s.ProjectDir)
	roles := filepath.Join(installed, lockfile.RolesDir)
	if _, err := os.Stat(installed); err != nil || s.openProject || slices.Contains(s.RolesPath, roles) {
		return s
	}
	with := *s
	with.RolesPath = slices.Concat([]string{roles}, s.RolesPath)
	with.CollectionsPath = slices.Concat([]string{filepath.Join(installed, lockfile.CollectionsDir)}, s.CollectionsPath)
	return &with
}

// CollectionFolders returns where to look for a collection, in order: among the pinned ones, in
// the folders beside playbooks, and on the path.
func (s *Settings) CollectionFolders(beside []string) []string {
	pinned := 0
	if len(s.CollectionsPath) > 0 && s.CollectionsPath[0] == filepath.Join(lockfile.Installed(s.ProjectDir), lockfile.CollectionsDir) {
		pinned = 1
	}
	return slices.Concat(s.CollectionsPath[:pinned], beside, s.CollectionsPath[pinned:])
}

// PinsRole reports whether "drover install" has installed a role of that name.
func (s *Settings) PinsRole(name string) bool {
	roles := filepath.Join(lockfile.Installed(s.ProjectDir), lockfile.RolesDir)
	if len(s.RolesPath) == 0 || s.RolesPath[0] != roles || name != filepath.Base(name) || !filepath.IsLocal(name) {
		return false
	}
	_, err := os.Stat(filepath.Join(roles, name))
	return err == nil
}

// Supersedes reports whether the role in dir is a download of ansible-galaxy's, and a pinned one takes its place.
func (s *Settings) Supersedes(dir string) bool {
	if !s.PinsRole(filepath.Base(dir)) || filepath.Dir(dir) == s.RolesPath[0] {
		return false
	}
	_, err := os.Stat(filepath.Join(dir, "meta", ".galaxy_install_info"))
	return err == nil
}

// CheckInstalled fails if a run would use other roles or collections than the project pins.
func (s *Settings) CheckInstalled() error {
	if s.ProjectDir == "" {
		return nil
	}
	lock, err := lockfile.Read(s.ProjectDir)
	switch {
	case err != nil:
		return err
	case s.openProject && lock.PinsRequirements():
		return problem.At(lock.Pos(), "the roles and collections that it pins are not used, because anyone may write to its folder").
			Fix("run chmod o-w on the folder, or name its drover.toml in DROVER_CONFIG")
	}
	return lock.CheckInstalled()
}
