package registry

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

const collection = "collections/ansible_collections/my/own/"

// open returns the registry of a project with some files, in which Python is not allowed.
func open(t *testing.T, files map[string]string) (*Registry, string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	plugins, err := store.Open(store.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { plugins.Close() })
	python := bridge.NewCatalog(&config.Settings{})
	python.AddCollections(dir)
	python.AddPlugins(dir)
	return New(plugins, python), dir
}

func TestResolve(t *testing.T) {
	r, dir := open(t, map[string]string{
		"library/copy.py":                      "",
		collection + "plugins/modules/ping.py": "",
		collection + "meta/runtime.yml":        "plugin_routing: {modules: {old: {redirect: ansible.builtin.stat}, moved: {redirect: no.such.thing}}}",
	})
	for _, tc := range []struct {
		name        string
		collections []string
		want, path  string
	}{
		{"debug", nil, "debug", ""},
		{"ansible.builtin.debug", nil, "debug", ""},
		{"ansible.legacy.ping", nil, "ping", ""},
		{"systemd", nil, "systemd_service", ""},
		{"sysctl", []string{"ansible.posix"}, "sysctl", ""},
		{"copy", nil, "ansible.legacy.copy", "library/copy.py"},
		{"ansible.builtin.copy", nil, "copy", ""},
		{"ping", []string{"my.own"}, "my.own.ping", collection + "plugins/modules/ping.py"},
		{"my.own.old", nil, "stat", ""},
	} {
		spec, err := r.Resolve(tc.name, tc.collections)
		path := ""
		if spec.Module != nil {
			path = strings.TrimPrefix(spec.Module.Path, dir+"/")
		}
		if err != nil || spec.Name != tc.want || path != tc.path {
			t.Errorf("%s: got %q in %q, %v; want %q in %q", tc.name, spec.Name, path, err, tc.want, tc.path)
		}
	}
	for name, missing := range map[string]string{"coppy": "coppy", "my.own.moved": "no.such.thing"} {
		if _, err := r.Resolve(name, nil); !errors.Is(err, playbook.UnknownAction{Name: missing}) {
			t.Errorf("%s: got %v, want that there is no %s", name, err, missing)
		}
	}
}

func TestAModuleSaysWhyItCannotRun(t *testing.T) {
	r, dir := open(t, map[string]string{"library/copy.py": ""})
	spec, err := r.Resolve("copy", nil)
	if err != nil {
		t.Fatal(err)
	}
	want := "copy is the Python module " + dir + "/library/copy.py, and python_modules is false"
	for _, err := range []error{spec.Refusal(), r.Module(spec.Module).Check()} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
