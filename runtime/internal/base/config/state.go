package config

import (
	"os"
	"path/filepath"
)

// StateHome returns the folder where the user's programs keep their state, or "".
func StateHome() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return state
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state")
}
