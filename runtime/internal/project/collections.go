package project

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/config"
)

// collectionFolders returns a function that lists where collections are installed.
// The "ansible" package keeps its own among Python's packages.
func collectionFolders(s *config.Settings) func() []string {
	return sync.OnceValue(func() []string {
		folders := slices.Clone(s.CollectionsPath)
		if !s.ScanPython {
			return folders
		}
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			// ansible-galaxy, because drover may go by Ansible's other names.
			program, err := filepath.EvalSymlinks(filepath.Join(dir, "ansible-galaxy"))
			if err != nil || !filepath.IsAbs(dir) {
				continue
			}
			prefix := filepath.Dir(filepath.Dir(program))
			for _, pattern := range []string{"lib/python3*/*-packages/ansible_collections", "lib64/python3*/*-packages/ansible_collections"} {
				found, _ := filepath.Glob(filepath.Join(prefix, pattern)) // a prefix that is a bad pattern finds none
				folders = append(folders, found...)
			}
			break
		}
		return folders
	})
}
