package worker

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestPruneKept(t *testing.T) {
	const day, id = 24 * time.Hour, "0123456789abcdef"
	top := t.TempDir()
	root := filepath.Join(top, "kept")
	now := time.Date(2030, 6, 15, 12, 0, 0, 0, time.UTC)
	due := []string{id + "/slice1-11-until-2030-06-14", "aaaaaaaaaaaaaaaa/slice1-11-until-2030-01-01"}
	spared := []string{
		id + "/slice2-22-until-2030-06-15", // its last day is not over
		id + "/slice3-33",                  // an earlier release, or keep_files = "0s", promised no end
		id + "/slice4-44-until-2030-01-01.mine", "notes/slice1-11-until-2030-01-01", "../outside/slice1-11-until-2030-01-01",
	}
	for _, dir := range slices.Concat(due, spared) {
		dir = filepath.Join(root, dir)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/backup", nil, 0o600), os.Chtimes(dir, now, now.Add(-100*day))); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink(top+"/outside", root+"/bbbbbbbbbbbbbbbb"), os.Symlink(top+"/outside", filepath.Join(root, due[0], "link"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(filepath.Join(root, due[0]), now, now.Add(-100*day)); err != nil {
		t.Fatal(err)
	}

	for _, step := range []struct {
		keep time.Duration
		want []string
	}{{0, nil}, {365 * day, nil}, {day, due}} {
		if removed, err := pruneKept(root, step.keep, now); err != nil || !slices.Equal(removed, step.want) {
			t.Errorf("keeping for %v removed %q, %v; want %q", step.keep, removed, err, step.want)
		}
	}
	for _, dir := range spared {
		if _, err := os.Stat(filepath.Join(root, dir, "backup")); err != nil {
			t.Error(err)
		}
	}
	for _, gone := range []string{due[0], "aaaaaaaaaaaaaaaa"} {
		if _, err := os.Stat(filepath.Join(root, gone)); err == nil {
			t.Errorf("%s is still there", gone)
		}
	}
}
