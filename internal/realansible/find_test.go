package realansible

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFindSkipsDrover(t *testing.T) {
	self, err := os.Executable()
	thisOne, another, genuine := t.TempDir(), t.TempDir(), t.TempDir()
	if err := errors.Join(err,
		os.Symlink(self, filepath.Join(thisOne, "ansible")),
		os.WriteFile(filepath.Join(another, "drover"), nil, 0o700),
		os.Symlink("drover", filepath.Join(another, "ansible")),
		os.WriteFile(filepath.Join(genuine, "ansible"), nil, 0o700),
	); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", thisOne+":"+another)
	if path, ok := Find("ansible"); ok {
		t.Errorf("found %s among links to drover", path)
	}
	t.Setenv("PATH", thisOne+":"+another+":"+genuine)
	if path, _ := Find("ansible"); filepath.Dir(path) != genuine {
		t.Errorf("found %q, want the one in %s", path, genuine)
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(genuine, "ansible-galaxy"), nil, 0o700),
		os.Symlink(filepath.Join(genuine, "ansible-galaxy"), filepath.Join(thisOne, "ansible-galaxy")),
	); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", thisOne)
	if path, _ := Find("ansible"); filepath.Dir(path) != genuine {
		t.Errorf("found %q, want the one beside ansible-galaxy in %s", path, genuine)
	}
}
