//go:build guestcover

package sandbox

import (
	"os"

	"github.com/tetratelabs/wazero"
)

// withCoverage gives a guest a folder of its own in GOCOVERDIR, for its counters.
// Only tools/cover builds with this tag, since no other guest may see a file.
func withCoverage(config wazero.ModuleConfig) wazero.ModuleConfig {
	dir, err := os.MkdirTemp(os.Getenv("GOCOVERDIR"), "guest")
	if err != nil {
		return config
	}
	return config.WithEnv("GOCOVERDIR", "/cover").WithFSConfig(wazero.NewFSConfig().WithDirMount(dir, "/cover"))
}
