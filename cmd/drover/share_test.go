package main

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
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
//	$OPEN, $LOCKED   the addresses of two real registries; the second has TLS and wants a password
//	$AUTH            that user and password, as Docker's config.json holds them
//	$SERVER          the URL at which the script's folder is served
//	$RELEASED        a project whose files the first release made: never make them anew
func TestSharingScripts(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "ssh-keygen", "apt-get install openssh-client")
	settings, authority := lockedRegistry(t)
	env := append(environment(t), "OPEN="+startRegistry(t, ""), "LOCKED="+startRegistry(t, settings), "SSL_CERT_FILE="+authority,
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
			// Only machine code is shared, or sync would find what an earlier test had fetched.
			shared, own := e.Getenv("DROVER_CACHE_DIR"), filepath.Join(e.WorkDir, "cache")
			e.Setenv("DROVER_CACHE_DIR", own)
			return errors.Join(os.MkdirAll(e.Getenv("HOME"), 0o755), os.Mkdir(own, 0o700), os.Symlink(shared+"/wasm", own+"/wasm"),
				exec.Command("chmod", "-R", "o-w", e.WorkDir).Run())
		},
	})
}

// lockedRegistry returns the settings for TLS and a password, and the file of the certificate.
func lockedRegistry(t *testing.T) (settings, authority string) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	defer lender.Close()
	key, keyErr := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	hash, hashErr := bcrypt.GenerateFromPassword([]byte("hunter2"), bcrypt.MinCost)
	if err := errors.Join(keyErr, hashErr); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, dir+"/users", "ada:"+string(hash)+"\n")
	write(t, dir+"/key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	write(t, dir+"/cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	return fmt.Sprintf("  tls: {certificate: %s/cert, key: %[1]s/key}\nauth: {htpasswd: {realm: test, path: %[1]s/users}}", dir), dir + "/cert"
}

// startRegistry adds settings to its file, which ends inside the section http.
func startRegistry(t *testing.T, settings string) (address string) {
	program, dir := testenv.Tool(t, "docker-registry", "apt-get install docker-registry"), t.TempDir()
	address = fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))
	write(t, dir+"/config.yml", fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %s}}\nhttp:\n  addr: %q\n%s\n", dir, address, settings))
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
