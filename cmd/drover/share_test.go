package main

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/bcrypt"

	"github.com/drover-run/drover/internal/testenv"
)

// TestSharingScripts runs testdata/share. Besides exits, a script there has:
//
//	get URL          print what a registry has there
//	sum FILE         put its SHA-256 in $SUM
//	$OPEN, $LOCKED   the addresses of two real registries; the second wants a password
//	$AUTH            that user and password, as Docker's config.json holds them
//	$SERVER          the URL at which the script's folder is served
//	$RELEASED        a project whose files the first release made: never make them anew
func TestSharingScripts(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "ssh-keygen", "apt-get install openssh-client")
	hash, err := bcrypt.GenerateFromPassword([]byte("hunter2"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	passwords := filepath.Join(t.TempDir(), "htpasswd")
	write(t, passwords, "ada:"+string(hash)+"\n")
	env := append(environment(t),
		"OPEN="+startRegistry(t, ""), "LOCKED="+startRegistry(t, "auth: {htpasswd: {realm: test, path: "+passwords+"}}"),
		"AUTH="+base64.StdEncoding.EncodeToString([]byte("ada:hunter2")), "RELEASED="+testenv.Path(t, "cmd/drover/testdata/share/v1"))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/share",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "get": getFromRegistry, "sum": sumOfFile},
		Setup: func(e *testscript.Env) error {
			server := httptest.NewServer(http.FileServer(http.Dir(e.WorkDir)))
			e.Defer(server.Close)
			e.Vars = append(e.Vars, env...)
			e.Setenv("SERVER", server.URL)
			e.Setenv("HOME", filepath.Join(e.WorkDir, "home"))
			return errors.Join(os.MkdirAll(e.Getenv("HOME"), 0o755), exec.Command("chmod", "-R", "o-w", e.WorkDir).Run())
		},
	})
}

func startRegistry(t *testing.T, settings string) (address string) {
	program, dir := testenv.Tool(t, "docker-registry", "apt-get install docker-registry"), t.TempDir()
	address = fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))
	write(t, dir+"/config.yml", fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %s}}\nhttp: {addr: %q}\n%s\n", dir, address, settings))
	testenv.Serve(t, exec.Command(program, "serve", dir+"/config.yml"), "listening on", 1)
	return address
}

func getFromRegistry(ts *testscript.TestScript, _ bool, args []string) {
	request, err := http.NewRequest(http.MethodGet, args[0], nil)
	ts.Check(err)
	request.Header.Set("Accept", "application/vnd.oci.image.manifest.v1+json")
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}

func sumOfFile(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("SUM", fmt.Sprintf("%x", sha256.Sum256([]byte(ts.ReadFile(args[0])))))
}
