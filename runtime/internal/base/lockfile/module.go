package lockfile

import (
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// A Module pins the content of a plugin module. It lists the module's plugins, so that
// a run which uses none of them need not open it.
type Module struct {
	Version   string   `toml:"version,omitempty"`
	File      string   `toml:"file"`          // see [Lock.Path]
	URL       string   `toml:"url,omitempty"` // where File was copied from, if it is a copy
	SHA256    string   `toml:"sha256"`
	Signature string   `toml:"signature,omitempty"`
	Asks      *Grants  `toml:"asks"` // nil in a pin of the first release
	Plugins   []Plugin `toml:"plugins"`
}

// A Plugin is one of a module's.
type Plugin struct {
	Kind  abi.Kind `toml:"kind"`
	Names []string `toml:"names"` // the declared one first
}

// Grants are [abi.Grants] as the file spells them. They record what a module asked for,
// to compare with its next version, and allow it nothing.
type Grants struct {
	Target    []string   `toml:"target,omitempty"`
	Variables []string   `toml:"variables,omitempty"`
	Facts     []string   `toml:"facts,omitempty"`
	HTTP      []string   `toml:"http,omitempty"`
	Programs  []string   `toml:"programs,omitempty"`
	Folders   []string   `toml:"folders,omitempty"`
	Secrets   []string   `toml:"secrets,omitempty"`
	Sessions  []string   `toml:"sessions,omitempty"`
	Handlers  []string   `toml:"handlers,omitempty"`
	Check     []string   `toml:"check,omitempty"`
	Paths     []string   `toml:"paths,omitempty"`
	Commands  [][]string `toml:"commands,omitempty"`
}

// IsName admits the names that are safe in a path, and bare keys in TOML.
func IsName(name string) bool {
	return name != "" && len(name) <= 200 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}
