package install

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/drover-run/drover/runtime/internal/base/config"
)

// serversIn returns the Galaxy servers of the settings, of which there is at least one.
func serversIn(s *config.Settings) []config.GalaxyServer {
	if len(s.GalaxyServers) > 0 {
		return s.GalaxyServers
	}
	server := s.Galaxy
	if n, err := readYAML(s.GalaxyTokenFile); err == nil { // most users have none
		server.Token = text(n, "token")
	}
	return []config.GalaxyServer{server}
}

func cacheIn(s *config.Settings) cache {
	user, err := os.UserCacheDir()
	if err != nil {
		user = filepath.Join(folderIn(s.ProjectDir).dir, "cache")
	}
	return cache(filepath.Join(cmp.Or(s.CacheDir, filepath.Join(user, "drover")), "requirements-v1"))
}
