package lockfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// Where "drover install" puts what the lock pins.
const (
	Folder         = ".drover"
	RolesDir       = "roles"       // in [Installed]
	CollectionsDir = "collections" // likewise
)

// Installed returns the folder of a project's installed roles and collections.
func Installed(project string) string { return filepath.Join(project, Folder, "installed") }

// A Pin is the exact content of a role or a collection.
type Pin struct {
	Version string `toml:"version,omitempty"`
	// From and Wanted are what the requirement said. A collection from Galaxy has neither.
	From   string `toml:"from,omitempty"`
	Wanted string `toml:"wanted,omitempty"`
	Commit string `toml:"commit,omitempty"`
	SHA256 string `toml:"sha256"` // of its files
}

// String gives a pin's version and the start of its hash, or nothing for the zero Pin.
func (p Pin) String() string {
	const shown = 8
	if p.SHA256 == "" {
		return ""
	}
	return strings.TrimSpace(cmp.Or(p.Version, p.Wanted) + " (" + p.SHA256[:shown] + ")")
}

// PinsRequirements reports whether l has any role or collection.
func (l *Lock) PinsRequirements() bool { return len(l.Roles)+len(l.Collections) > 0 }

// SetPrefix is how the name of the folder begins that [Installed] links to, if that holds
// just what l pins.
func (l *Lock) SetPrefix() string {
	sum := sha256.New()
	for _, pins := range []map[string]Pin{l.Roles, l.Collections} {
		for _, name := range slices.Sorted(maps.Keys(pins)) {
			fmt.Fprintf(sum, "%q %s ", name, pins[name].SHA256)
		}
		fmt.Fprintln(sum)
	}
	return fmt.Sprintf("%s-%.8x-", filepath.Base(Installed(l.dir)), sum.Sum(nil))
}

// CheckInstalled fails if the installed roles and collections are not those of l, as after
// a pull that changed it. It reads none of their files.
func (l *Lock) CheckInstalled() error {
	set, err := os.Readlink(Installed(l.dir))
	if strings.HasPrefix(set, l.SetPrefix()) || err != nil && !l.PinsRequirements() {
		return nil
	}
	return problem.At(l.Pos(), "the roles and collections that it pins are not the ones installed").Fix(`run "drover install"`)
}
