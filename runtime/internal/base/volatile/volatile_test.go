package volatile

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func TestRefusesWhatOthersCouldReach(t *testing.T) {
	for name, tc := range map[string]struct {
		spoil func(place string) error
		want  string
	}{
		"a link": {func(place string) error {
			return errors.Join(os.Mkdir(place+"/other", 0o700), os.Symlink("other", folderIn(place)))
		}, "not a folder of your own"},
		"a folder that others may enter": {func(place string) error {
			return errors.Join(os.Mkdir(folderIn(place), 0o700), os.Chmod(folderIn(place), 0o710))
		}, "mode 0700"},
		"a place where anyone may rename it": {func(place string) error { return os.Chmod(place, 0o777) }, "may rename"},
	} {
		place := testenv.MemoryDir(t)
		if err := tc.spoil(place); err != nil {
			t.Fatal(err)
		}
		if _, err := Dir(place); err == nil || !strings.Contains(err.Error(), tc.want) || Existing(place) != nil {
			t.Errorf("%s: got %v and %v, want %s", name, err, Existing(place), tc.want)
		}
	}
}

func TestUsualPlaces(t *testing.T) {
	if !testenv.Throwaway(t) {
		return
	}
	t.Setenv("XDG_RUNTIME_DIR", "")
	after := func(script string) (string, error) {
		t.Helper()
		if output, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", script, err, output)
		}
		return Dir("")
	}
	// Each usual place is hidden behind a file system that is not in memory, and then given back.
	if dir, err := after("for place in /run /tmp /dev/shm; do mount --bind /usr/share $place; done"); !errors.Is(err, ErrNone) {
		t.Errorf("with nothing in memory: %s, %v", dir, err)
	}
	for _, step := range [][2]string{
		{"mount -t tmpfs none /dev/shm", "/dev/shm/drover-0"},
		{"mount -t tmpfs none /run; mkdir -m 700 /run/drover-0; chown 1 /run/drover-0", "/dev/shm/drover-0"},
		{"rmdir /run/drover-0", "/run/drover-0"},
	} {
		if dir, err := after(step[0]); dir != step[1] {
			t.Errorf("after %s: %s, %v; want %s", step[0], dir, err, step[1])
		}
	}
	if dirs := Existing(""); len(dirs) != 2 {
		t.Errorf("the folders that were made are %v", dirs)
	}
}
