package install

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/testenv/galaxytest"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

// stocked is a project whose newest acme.web needs an acme.base that it does not allow.
func stocked(t *testing.T) *project {
	t.Helper()
	p := newProject(t, `
collections:
  - acme.web
  - {name: acme.base, version: ">=1.0,<2"}
roles:
  - acme.ntp
  - {src: acme.db, version: 1.0.0, name: database}
`)
	for _, version := range []string{"0.9.0", "1.2.0", "1.10.0", "1.9.0", "1.11.0-rc1", "2.0.0"} {
		p.server.AddCollection("acme.base", version, nil, files{"README.md": version})
	}
	p.server.AddCollection("acme.util", "3.0.0", nil, files{"plugins/modules/x.py": "#!/usr/bin/python\n"})
	p.server.AddCollection("acme.web", "1.0.0", files{"acme.base": ">=1.2.0", "acme.util": "*"}, nil)
	p.server.AddCollection("acme.web", "2.0.0", files{"acme.base": ">=2.0.0"}, nil)
	for _, version := range []string{"1.0.0", "1.10.0", "1.2.0", "1.9.0"} {
		p.server.AddRole("acme.ntp", version, roleFiles(version, "acme.clock", "own_role"))
		p.server.AddRole("acme.db", version, roleFiles(version))
	}
	p.server.AddRole("acme.clock", "0.1.0", files{"meta/main.yml": "{}", "files/real": "x", "files/link": "-> real"})
	return p
}

var stock = []string{"acme.base 1.10.0", "acme.util 3.0.0", "acme.web 1.0.0", "acme.clock 0.1.0", "acme.ntp 1.10.0", "database 1.0.0"}

func TestInstallsWhatAnsibleGalaxyDoes(t *testing.T) {
	t.Parallel()
	program := testenv.Tool(t, "ansible-galaxy", "install ansible-core 2.20")
	p := stocked(t)
	p.server.Authorization = "Token sesame"
	p.write(files{"ansible.cfg": "[galaxy]\nserver_list = own\n[galaxy_server.own]\nurl = " + p.server.URL + "/api/\ntoken = sesame\n"})
	p.install(Options{})
	p.has(stock...)

	theirs := t.TempDir()
	cmd := exec.Command(program, "install", "-r", "requirements.yml")
	cmd.Dir, cmd.Env = p.dir, []string{
		"LC_ALL=C.UTF-8", "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH=false",
		"ANSIBLE_ROLES_PATH=" + theirs + "/roles", "ANSIBLE_COLLECTIONS_PATH=" + theirs + "/collections",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	want := contents(t, theirs)
	maps.DeleteFunc(want, func(name, _ string) bool {
		return strings.Contains(name, ".info/") || strings.HasSuffix(name, ".galaxy_install_info")
	})
	if got := p.installed(); !maps.Equal(got, want) {
		t.Errorf("installed\n%q\nand ansible-galaxy\n%q", got, want)
	}
}

func TestTheLockHoldsUntilAnUpdate(t *testing.T) {
	t.Parallel()
	p := stocked(t)
	p.refuses(Options{Locked: true}, "add the collection acme.web 1.0.0")
	p.install(Options{})
	first, whole := p.installed(), contents(t, p.dir)

	p.server.AddCollection("acme.base", "1.12.0", nil, nil)
	p.server.AddRole("acme.ntp", "2.0.0", roleFiles("2"))
	requests := p.server.Requests.Load()
	if again := p.install(Options{}); again.Wrote || again.Changes != nil || p.server.Requests.Load() != requests || !maps.Equal(whole, contents(t, p.dir)) {
		t.Errorf("a second install did %+v, with %d requests", again, p.server.Requests.Load()-requests)
	}
	p.elsewhere()
	if err := p.settings().CheckInstalled(); err == nil {
		t.Error("a run may begin before the install")
	}
	p.refuses(Options{Offline: true}, "without --offline")
	if p.install(Options{Locked: true}); !maps.Equal(first, p.installed()) {
		t.Error("another machine got other files")
	}

	p.install(Options{Update: true, Only: []string{"acme.base"}})
	p.has(append([]string{"acme.base 1.12.0"}, stock[1:]...)...)
	p.install(Options{Update: true})
	p.has("acme.base 1.12.0", "acme.util 3.0.0", "acme.web 1.0.0", "acme.ntp 2.0.0", "database 1.0.0")
	if _, ok := p.installed()["roles/acme.clock/meta/main.yml"]; ok {
		t.Error("a role that nothing needs is still installed")
	}
	p.refuses(Options{Update: true, Only: []string{"acme.bas"}}, `"acme.base"`)

	p.write(files{"requirements.yml": "collections: [{name: acme.base, version: '<1.5'}]"})
	p.refuses(Options{Locked: true}, "change the collection acme.base from 1.12.0", "remove the role database")
}

func TestDamageIsMended(t *testing.T) {
	t.Parallel()
	p := stocked(t)
	p.install(Options{})
	want := p.installed()
	edit := files{"roles/database/tasks/main.yml": "edited", "roles/database/extra": ""}

	write(t, lockfile.Installed(p.dir), edit)
	if p.install(Options{Offline: true, Locked: true}); !maps.Equal(want, p.installed()) {
		t.Error("an edit to an installed role stays")
	}
	write(t, lockfile.Installed(p.dir), edit)
	cached, _ := filepath.Glob(p.env["DROVER_CACHE_DIR"] + "/*/*")
	for _, dir := range cached {
		write(t, dir, files{"planted": ""})
	}
	p.refuses(Options{Offline: true}, "the role database")
	if p.install(Options{}); !maps.Equal(want, p.installed()) {
		t.Error("the cache's damage was installed")
	}
}

func TestChangedContentIsRefused(t *testing.T) {
	t.Parallel()
	p := stocked(t)
	p.install(Options{})
	p.server.SetFile(galaxytest.FileName("acme.db", "1.0.0"), galaxytest.Archive("packed-anew/", roleFiles("1.0.0")))
	p.elsewhere()
	p.install(Options{Locked: true})

	p.server.SetFile(galaxytest.FileName("acme.db", "1.0.0"), galaxytest.Archive("", roleFiles("other")))
	p.server.SetFile(galaxytest.FileName("acme.util", "3.0.0"), galaxytest.Collection("acme.util", "3.0.0", nil, files{"other": ""}))
	p.elsewhere()
	p.refuses(Options{}, "requirements.yml:7: the role database: its files are not those", "the collection acme.util, which acme.web needs: its files")
}

func TestAnInterruptedInstallLeavesTheOldOne(t *testing.T) {
	t.Parallel()
	p := stocked(t)
	p.install(Options{})
	before := contents(t, p.dir)
	ctx, interrupt := context.WithCancel(t.Context())
	stalling := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	}))
	defer stalling.Close()
	before["requirements.yml"] = "[acme.db, " + stalling.URL + "/slow.tar.gz]"
	p.write(files{"requirements.yml": before["requirements.yml"]})
	if _, err := Run(ctx, p.settings(), Options{}); !errors.Is(err, context.Canceled) || !maps.Equal(before, contents(t, p.dir)) {
		t.Errorf("got %v, or the project changed", err)
	}

	// A kill leaves a set that nothing links to.
	p.write(files{".drover/installed-killed/roles/half": "", "requirements.yml": "[acme.db]"})
	p.install(Options{})
	if sets, _ := filepath.Glob(p.dir + "/.drover/installed-*"); len(sets) != 1 {
		t.Errorf("the sets are %v", sets)
	}
}

func TestGit(t *testing.T) {
	t.Parallel()
	role, mono := t.TempDir(), t.TempDir()
	tagged := commit(t, role, roleFiles("one"), "v1")
	commit(t, role, roleFiles("two"))
	commit(t, mono, files{
		"LICENSE": "free", "all/a/LICENSE": "-> ../../LICENSE", ".gitattributes": "LICENSE export-ignore",
		"all/a/galaxy.yml": "{namespace: acme, name: a, version: 1.0.0, dependencies: {acme.b: '>=2.0.0', acme.base: '*'}}",
		"all/b/galaxy.yml": "{namespace: acme, name: b, version: 2.0.0}",
	})
	p := newProject(t, strings.NewReplacer("ROLE", "file://"+role, "MONO", "file://"+mono, "SHORT", tagged[:8]).Replace(`
roles:
  - {src: "git+ROLE", name: head}
  - {src: "ROLE", scm: git, name: short, version: "SHORT"}
  - git+ROLE,v1,tag
collections:
  - {name: "MONO#/all/", type: git}
`))
	p.server.AddCollection("acme.base", "1.0.0", nil, nil)
	p.install(Options{})
	p.has("acme.a 1.0.0", "acme.b 2.0.0", "acme.base 1.0.0", "head", "short", "tag")
	want := p.installed()
	for name, text := range (files{
		"roles/head/tasks/main.yml": "two", "roles/short/tasks/main.yml": "one", "roles/tag/tasks/main.yml": "one",
		"collections/ansible_collections/acme/a/LICENSE": "free",
	}) {
		if !strings.Contains(want[name], text) {
			t.Errorf("%s is %q, want %q in it", name, want[name], text)
		}
	}

	commit(t, role, roleFiles("three"))
	commit(t, mono, files{"all/b/new": ""})
	p.elsewhere()
	if p.install(Options{Locked: true}); !maps.Equal(want, p.installed()) {
		t.Error("a branch that moved took the install along")
	}
	if result := p.install(Options{Update: true, Only: []string{"head"}}); len(result.Changes) != 1 {
		t.Errorf("the update made %v", result.Changes)
	}
	p.write(files{"requirements.yml": "- git+file://" + role + ",v9"})
	p.refuses(Options{}, "requirements.yml:1:", "v9")
}

func TestAVersionIsReadAsWritten(t *testing.T) {
	t.Parallel()
	role := t.TempDir()
	commit(t, role, roleFiles("misread"), "1.1", "8")
	commit(t, role, roleFiles("meant"), "1.10", "010")
	p := newProject(t, strings.ReplaceAll(`
- {src: "git+ROLE", name: fraction, version: 1.10}
- {src: "git+ROLE", name: octal, version: 010}
`, "ROLE", "file://"+role))
	p.install(Options{})
	for _, name := range []string{"fraction", "octal"} {
		if tasks := p.installed()["roles/"+name+"/tasks/main.yml"]; !strings.Contains(tasks, "meant") {
			t.Errorf("the role %s has the tasks %q", name, tasks)
		}
	}
}

func TestArchivesAndFolders(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	address := p.server.SetFile("web.tar.gz", galaxytest.Archive("top/", roleFiles("web")))
	p.write(files{
		"requirements.yml": "\ufeffroles:\r\n  - include: more.yml\r\n\r\n  - src: " + strings.Replace(address, "//", "//me:sesame@", 1) + "?token=sesame\r\n    name: web\r\n" +
			"collections:\r\n  - {source: ., type: Dir}\r\n  - built.tar.gz\r\n",
		"more.yml":     "[{src: vendor/own}, {include: more.yml}]",
		"built.tar.gz": string(galaxytest.Collection("acme.built", "1.0.0", nil, nil)),
		"galaxy.yml":   "{namespace: acme, name: self, version: 0.1.0, build_ignore: ['*.tar.gz', vendor]}",
	})
	write(t, p.dir+"/vendor/own", roleFiles("own"))
	p.install(Options{})
	p.has("acme.built 1.0.0", "acme.self 0.1.0", "own", "web")
	if lock := contents(t, p.dir)[lockfile.Name]; strings.Contains(lock, "sesame") {
		t.Errorf("the lock has a password:\n%s", lock)
	}
	if again := p.install(Options{}); again.Wrote {
		t.Errorf("a second install did %+v", again)
	}
	write(t, p.dir+"/vendor/own", roleFiles("edited"))
	p.refuses(Options{Locked: true}, "change the role own")
	if result := p.install(Options{Offline: true}); len(result.Changes) != 1 {
		t.Errorf("an edit to a folder made %v", result.Changes)
	}
}

func TestAnArchiveStaysInItsFolder(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	write(t, outside, files{"secret": "x"})
	for name, with := range map[string]files{
		"a path upward":       {"../../../planted": ""},
		"an absolute path":    {outside + "/planted": ""},
		"through a link":      {"a": "-> " + outside, "a/planted": ""},
		"a link to a file":    {"a": "-> " + outside + "/secret"},
		"a link upward":       {"a": "-> ../.."},
		"a chain of links":    {"d/a": "-> ..", "d/b": "-> a/.."},
		"a path to depend on": {"meta/requirements.yml": "[{src: 'git+file://" + outside + "'}]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "")
			with["meta/main.yml"] = "{}"
			p.write(files{"requirements.yml": "- " + p.server.SetFile("bad.tar.gz", galaxytest.Archive("", with))})
			p.refuses(Options{}, "the role bad: it")
			if got := contents(t, outside); len(got) != 1 {
				t.Errorf("outside there is now %v", got)
			}
		})
	}
}

func TestServersInOrderEachWithItsOwnLogin(t *testing.T) {
	t.Parallel()
	p := newProject(t, "collections: [acme.web, acme.base, {name: acme.util, source: public}]")
	public := galaxytest.New()
	defer public.Close()
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch header := r.Header.Get("Authorization"); {
		case header != "":
			t.Errorf("a download elsewhere was sent %q", header)
		case r.FormValue("refresh_token") == "sesame":
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(`{"access_token": "short-lived", "token_type": "Bearer", "expires_in": 900}`))
		default:
			p.server.ServeFile(w, r)
		}
	}))
	defer storage.Close()
	p.server.Authorization, p.server.Downloads, public.Authorization = "Bearer short-lived", storage.URL, "Basic bWU6cHc="
	for _, name := range []string{"acme.web", "acme.util"} {
		p.server.AddCollection(name, "1.0.0", nil, nil)
		public.AddCollection(name, "99.0.0", nil, nil)
	}
	public.AddCollection("acme.base", "1.0.0", nil, nil)
	p.write(files{"ansible.cfg": "[galaxy]\nserver_list = hub, public\n[galaxy_server.hub]\nurl = " + p.server.URL + "\nauth_url = " + storage.URL +
		"/token\ntoken = sesame\n[galaxy_server.public]\nurl = " + public.URL + "\nusername = me\n"})
	p.refuses(Options{}, "401 Unauthorized", "ansible.cfg")
	p.env["ANSIBLE_GALAXY_SERVER_PUBLIC_PASSWORD"] = "pw"
	p.install(Options{})
	p.has("acme.base 1.0.0", "acme.util 99.0.0", "acme.web 1.0.0")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	p := stocked(t)
	for requirements, want := range map[string]string{
		"collection: []":                                   `requirements.yml:1: a file of requirements has no key "collection"`,
		"collections: acme.web":                            "requirements are a list",
		"collections: [acme]":                              "neither a collection's name",
		"collections: [acme.wbe]":                          "no version of the collection acme.wbe fits",
		"collections: [{name: acme.web, version: latest}]": "not a range",
		"collections: [{name: acme.web, signatures: [x]}]": "signatures",
		"collections: [{name: acme.web, version: 2.0.0}, {name: acme.base, version: '<2'}]": "asks for <2; acme.web asks for >=2.0.0",
		"[acme.nothing]":                    "no Galaxy server has it",
		"[{name: acme.ntp, version: 1.30}]": "no version 1.30\n  fix: choose one of 1.10.0, 1.9.0",
		"[{src: acme.ntp, name: ../x}]":     "cannot be installed as",
		"[{src: x, scm: hg}]":               "scm hg",
		"[ntp]":                             "OWNER.NAME",
		"[./absent]":                        "no such file",
	} {
		p.write(files{"requirements.yml": requirements})
		p.refuses(Options{}, want)
	}
}
