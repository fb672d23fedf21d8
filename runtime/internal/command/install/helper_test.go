package install

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv/galaxytest"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

type files = map[string]string

// A project is a folder with a cache and a Galaxy server of its own.
type project struct {
	*testing.T
	server   *galaxytest.Server
	dir      string
	env      map[string]string
	warnings []string
}

func newProject(t *testing.T, requirements string) *project {
	t.Helper()
	p := &project{T: t, server: galaxytest.New(), dir: t.TempDir()}
	t.Cleanup(p.server.Close)
	p.env = map[string]string{"HOME": t.TempDir(), "DROVER_CACHE_DIR": t.TempDir(), "ANSIBLE_GALAXY_SERVER": p.server.URL}
	p.write(files{"requirements.yml": requirements})
	return p
}

func (p *project) write(content files) { write(p.T, p.dir, content) }

func write(t *testing.T, dir string, content files) {
	t.Helper()
	for name, text := range content {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *project) settings() *config.Settings {
	p.Helper()
	s, err := config.Load(config.Sources{Dir: p.dir, Getenv: func(name string) string { return p.env[name] }})
	must(p.T, err)
	return s
}

func (p *project) try(o Options) (Result, error) {
	o.Warn = func(text string) { p.warnings = append(p.warnings, text) }
	return Run(p.Context(), p.settings(), o)
}

func (p *project) install(o Options) Result {
	p.Helper()
	result, err := p.try(o)
	must(p.T, err)
	must(p.T, p.settings().CheckInstalled())
	return result
}

// refuses wants an error with each of some phrases, and the project as it was.
func (p *project) refuses(o Options, phrases ...string) {
	p.Helper()
	before := contents(p.T, p.dir)
	_, err := p.try(o)
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			p.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
	if !maps.Equal(before, contents(p.T, p.dir)) {
		p.Errorf("the project changed, although: %v", err)
	}
}

// has wants the lock to pin just these, as "NAME VERSION" in order.
func (p *project) has(want ...string) {
	p.Helper()
	lock, err := lockfile.Read(p.dir)
	must(p.T, err)
	var got []string
	for _, pins := range []map[string]lockfile.Pin{lock.Collections, lock.Roles} {
		for _, name := range slices.Sorted(maps.Keys(pins)) {
			got = append(got, strings.TrimSpace(name+" "+pins[name].Version))
		}
	}
	if !slices.Equal(got, want) {
		p.Errorf("the lock pins %q, want %q", got, want)
	}
}

func (p *project) installed() files { return contents(p.T, lockfile.Installed(p.dir)) }

// elsewhere makes p a fresh clone on a machine with an empty cache.
func (p *project) elsewhere() {
	must(p.T, os.RemoveAll(filepath.Join(p.dir, lockfile.Folder)))
	p.env["DROVER_CACHE_DIR"] = p.TempDir()
}

func contents(t *testing.T, dir string) files {
	t.Helper()
	found := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			found[name] = "-> " + target
			return nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	}))
	return found
}

func roleFiles(says string, dependencies ...string) files {
	return files{"tasks/main.yml": "- debug: {msg: " + says + "}\n", "meta/main.yml": "dependencies: [" + strings.Join(dependencies, ", ") + "]\n"}
}

// commit adds files to a repository, and returns the commit.
func commit(t *testing.T, repository string, content files, tags ...string) string {
	t.Helper()
	git := func(args ...string) string {
		out, err := exec.Command("git", slices.Concat([]string{"-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v: %s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	write(t, repository, content)
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "change")
	for _, tag := range tags {
		git("tag", "-a", "-m", tag, tag)
	}
	return git("rev-parse", "HEAD")
}
