//go:build !guestcover

package sandbox

import "github.com/tetratelabs/wazero"

func withCoverage(config wazero.ModuleConfig) wazero.ModuleConfig { return config }
