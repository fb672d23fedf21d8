package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// While one process loads a module, another may replace its folder. wazero then writes
// the skeleton's own machine code under the entry's name.
func TestAReplacedEntryIsNoticed(t *testing.T) {
	dir := t.TempDir()
	entry, bones := filepath.Join(dir, "wazero", "key"), []byte("bones")
	err := errors.Join(os.Mkdir(filepath.Dir(entry), 0o700), os.WriteFile(entry, []byte("the whole module"), 0o600))
	sum, sumErr := checksum(bones, entry)
	err = errors.Join(err, sumErr, os.WriteFile(filepath.Join(dir, skeletonFile), bones, 0o600), os.WriteFile(filepath.Join(dir, sumFile), sum, 0o600))
	found, ok := inspect(dir)
	if err != nil || !ok || !found.untouched(dir) {
		t.Fatalf("a sound folder is not taken for one: %v", err)
	}
	if err := errors.Join(os.Remove(entry), os.WriteFile(entry, []byte("empty bodies"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if found.untouched(dir) {
		t.Error("another entry of the same name passes for the one that was checked")
	}
}
