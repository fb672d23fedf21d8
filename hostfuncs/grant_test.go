package hostfuncs

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

func TestNothingIsGrantedByDefault(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{}), newMachine(t)
	for op, line := range map[string]string{
		`{op: stat, path: DIR}`:                  `target = ["read"]`,
		`{op: read, path: DIR}`:                  `target = ["read"]`,
		`{op: list, path: DIR}`:                  `target = ["read"]`,
		`{op: glob, pattern: DIR}`:               `target = ["read"]`,
		`{op: expand, text: $HOME}`:              `target = ["read"]`,
		`{op: fetch, path: DIR}`:                 `target = ["read"]`,
		`{op: write, path: DIR/x}`:               `target = ["write"]`,
		`{op: mkdir, path: DIR/x}`:               `target = ["write"]`,
		`{op: remove, path: DIR/x}`:              `target = ["write"]`,
		`{op: link, path: DIR/x}`:                `target = ["write"]`,
		`{op: change, path: DIR/x}`:              `target = ["write"]`,
		`{op: exec, argv: ["true"]}`:             `target = ["exec"]`,
		`{op: dial}`:                             `target = ["exec"]`,
		`{op: reset}`:                            `target = ["exec"]`,
		`{op: reconnect}`:                        `target = ["exec"]`,
		`{op: variables, names: [playbook_dir]}`: `variables = ["playbook_dir"]`,
		`{op: variables, facts: [os]}`:           `facts = ["os"]`,
		`{op: run, argv: ["true"]}`:              `programs = ["true"]`,
		`{op: locate, path: DIR/gone}`:           `folders = ["` + m.dir + `/gone"]`,
		`{op: secret, name: PATH}`:               `secrets = ["PATH"]`,
	} {
		_, err := g.Action("do").Run(t.Context(), m.task(t, "batches: [["+op+"]]"))
		wantError(t, err, "the action do is not allowed to", "[grants.test] in drover.toml: "+line)
	}
	_, err := g.Action("typed").Run(t.Context(), m.task(t, "path: $HOME"))
	wantError(t, err, `target = ["read"]`)
	if m.trips.Load() != 0 {
		t.Errorf("%d batches reached the target", m.trips.Load())
	}
}

func TestGrantsDoNotStretch(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put(t, "open/file", "public", "open/out", "->../closed", "closed/file", "private")
	g := goGuest(t, abi.Grants{Target: []string{mayWrite}, Variables: []string{"*"}, Folders: []string{m.dir + "/open"}})
	const locate = `[{op: locate, path: DIR/open, want: handle, hide: true}], `
	for batches, line := range map[string]string{
		`[{op: mkdir, path: DIR/x}, {op: write, path: DIR/x, validate: [sh, "%s"]}]`: `target = ["write", "exec"]`,
		`[{op: write, path: DIR/x, from: DIR/closed/file}]`:                          `target = ["write", "read"]`,
		`[{op: variables, names: [ansible_become_password]}]`:                        `variables = ["*", "ansible_become_password"]`,
		`[{op: variables, names: [hostvars]}]`:                                       `variables = ["*", "hostvars"]`,
		`[{op: locate, path: DIR/open/../closed/file}]`:                              `/closed/file"]`,
		`[{op: locate, path: DIR/opener}]`:                                           `/opener"]`,
		locate + `[{op: load, content: {handle: "@handle", below: out/file}}]`:       `/closed/file"]`,
		locate + `[{op: walk, folder: "@handle", follow: true}]`:                     `/closed"]`,
	} {
		_, err := g.Action("do").Run(t.Context(), m.task(t, "batches: ["+batches+"]"))
		wantError(t, err, line)
	}
	for args, cause := range map[string]string{
		`{password: x, batches: [[{op: load, content: {handle: "@password"}}]]}`:    "it tried to read a secret",
		`{password: x, batches: [[{op: inspect, content: {handle: "@password"}}]]}`: "it tried to read a secret",
		`{dest: closed/file, batches: [[{op: load, content: {handle: "@dest"}}]]}`:  "it tried to read a destination",
		`{file: x, batches: [[{op: render, template: "@file"}]]}`:                   "as a template",
		`batches: [[{op: open_local}]]`:                                             "not for its kind",
	} {
		_, err := g.Action("do").Run(t.Context(), m.task(t, args))
		wantError(t, err, cause)
	}
	m.becomes = true
	_, err := g.Action("do").Run(t.Context(), m.task(t, `batches: [[{op: mkdir, path: DIR/x}]]`))
	wantError(t, err, `target = ["write", "become"]`)
	if m.trips.Load() != 0 {
		t.Errorf("%d batches reached the target", m.trips.Load())
	}

	result, err := g.Action("do").Run(t.Context(), m.task(t, `batches: [`+locate+`[{op: load, content: {handle: "@handle", below: file}, want: data}]]`))
	if err != nil || !holds(result, m.parse(t, `replies: [{data: public}]`)) {
		t.Errorf("inside the folder: %s, %v", value.Repr(result), err)
	}
}

func TestHTTP(t *testing.T) {
	t.Setenv("TEST_TOKEN", "t0ken")
	var forbiddenHits atomic.Int32
	serve := func(h http.HandlerFunc) (url, address string) {
		s := httptest.NewServer(h)
		t.Cleanup(s.Close)
		return s.URL, s.Listener.Addr().String()
	}
	echo := func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, "%s %s %v", body, r.Header.Get("X-Key"), r.Header.Get("X-Key") == "key t0ken")
	}
	home, homeAddress := serve(echo)
	other, otherAddress := serve(echo)
	forbidden, forbiddenAddress := serve(func(http.ResponseWriter, *http.Request) { forbiddenHits.Add(1) })
	g, m := goGuest(t, abi.Grants{HTTP: []string{homeAddress, otherAddress}, Secrets: []string{"TEST_TOKEN"}, Target: everyTargetRight}), newMachine(t)
	const secret = `batches: [[{op: secret, name: TEST_TOKEN, want: handle, hide: true}], `
	request := func(url string) (value.Dict, error) {
		return g.Action("do").Run(t.Context(), m.task(t, secret+`[{op: http, method: POST, url: "`+url+`", body: {data: hi},
			headers: [{name: X-Key, value: "key ", secret: "@handle"}], want: status data}]]`))
	}
	for url, reply := range map[string]string{
		home:                   `{status: 418, data: hi key ******** true}`,
		home + "?to=" + home:   `{data: hi key ******** true}`,
		home + "?to=" + other:  `{data: hi  false}`,
		"ftp://" + homeAddress: `the URL "ftp://` + homeAddress + `" is neither http nor https`,
	} {
		if result, err := request(url); err != nil || !holds(result.At("replies"), []any{m.parse(t, reply)}) {
			t.Errorf("%s: got %s, %v", url, value.Repr(result), err)
		}
	}
	for _, url := range []string{forbidden, home + "?to=" + forbidden} {
		_, err := request(url)
		wantError(t, err, "not allowed to send HTTP requests to", forbiddenAddress+`"]`)
	}
	if forbiddenHits.Load() != 0 {
		t.Error("a request reached the server that was not granted")
	}
	_, err := g.Action("do").Run(t.Context(), m.task(t, secret+`[{op: write, path: DIR/x, content: {handle: "@handle"}}]]`))
	wantError(t, err, "as content")
}

func TestAddresses(t *testing.T) {
	for line, want := range map[string]bool{
		"api.test api.test:443": true, "api.test API.test:80": true, "api.test api.test:8080": false, "api.test:8080 api.test:8080": true,
		"api.test:8080 api.test:443": false, "api.test evil.api.test:443": false, "::1 [::1]:80": true,
	} {
		if granted, wanted, _ := strings.Cut(line, " "); coversAddress(granted, wanted) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
