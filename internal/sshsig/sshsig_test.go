package sshsig

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/drover-run/drover/internal/testenv"
)

func keygen(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, "ssh-keygen", "apt-get install openssh-client"), args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), append(os.Environ(), "SSH_AUTH_SOCK=")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("ssh-keygen %s: %v", args, err)
	}
	return string(out)
}

func TestOpenSSHAgrees(t *testing.T) {
	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		path := filepath.Join(t.TempDir(), "key")
		keygen(t, "", "-t", kind, "-N", "", "-f", path)
		signer, err := Keys{}.Signer(path)
		if err != nil {
			t.Fatal(err)
		}
		ours, err := Sign(signer, "test", []byte("message"))
		if err := errors.Join(err, os.WriteFile(path+".sig", []byte(ours), 0o600)); err != nil {
			t.Fatal(err)
		}
		keygen(t, "message", "-Y", "check-novalidate", "-n", "test", "-s", path+".sig")

		theirs := keygen(t, "message", "-Y", "sign", "-n", "test", "-f", path)
		if key, err := Verify(theirs, "test", []byte("message")); err != nil || ssh.FingerprintSHA256(key) != ssh.FingerprintSHA256(signer.PublicKey()) {
			t.Errorf("%s: OpenSSH's signature gave %v", kind, err)
		}
		// Only ECDSA signs at random. OpenSSH breaks its lines elsewhere.
		if kind != "ecdsa" && strings.ReplaceAll(ours, "\n", "") != strings.ReplaceAll(theirs, "\n", "") {
			t.Errorf("%s: got\n%s\nand from OpenSSH\n%s", kind, ours, theirs)
		}
		for _, bad := range [][3]string{{theirs, "test", "massage"}, {theirs, "git", "message"}, {theirs[:100], "test", "message"}} {
			if _, err := Verify(bad[0], bad[1], []byte(bad[2])); err == nil {
				t.Errorf("%s: %q passed", kind, bad)
			}
		}
	}
}

// An oldSigner signs with SHA-1, whatever it is asked for.
type oldSigner struct{ ssh.Signer }

func (s oldSigner) SignWithAlgorithm(rand io.Reader, data []byte, _ string) (*ssh.Signature, error) {
	return s.Sign(rand, data)
}

func TestSHA1IsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	keygen(t, "", "-t", "rsa", "-b", "2048", "-N", "", "-f", path)
	plain, err := Keys{}.Signer(path)
	if err != nil {
		t.Fatal(err)
	}
	certificate := &ssh.Certificate{Key: plain.PublicKey(), CertType: ssh.UserCert, ValidPrincipals: []string{"ann"}}
	signing := certificate.SignCert(rand.Reader, plain)
	certified, err := ssh.NewCertSigner(certificate, plain)
	if err := errors.Join(signing, err); err != nil {
		t.Fatal(err)
	}
	for fault, signer := range map[string]ssh.Signer{`format "ssh-rsa"`: plain, "SHA-1": certified} {
		signature, err := Sign(oldSigner{signer}, "test", nil)
		if err == nil {
			_, err = Verify(signature, "test", nil)
		}
		if err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want %s", err, fault)
		}
	}
}

func TestAnEncryptedKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	keygen(t, "", "-t", "rsa", "-b", "2048", "-a", "1", "-N", "open sesame", "-f", path)
	data, _ := os.ReadFile(path) // parsing it tells
	private, err := ssh.ParseRawPrivateKeyWithPassphrase(data, []byte("open sesame"))
	holding := agent.NewKeyring()
	if err := errors.Join(err, holding.Add(agent.AddedKey{PrivateKey: private})); err != nil {
		t.Fatal(err)
	}
	typing := func(text string) func(string) ([]byte, error) {
		return func(string) ([]byte, error) { return []byte(text), nil }
	}
	for name, tc := range map[string]struct {
		keys        Keys
		path, fault string
	}{
		"by its passphrase":    {Keys{Passphrase: typing("open sesame")}, path, ""},
		"by a wrong one":       {Keys{Passphrase: typing("barley")}, path, "passphrase is wrong"},
		"through the agent":    {Keys{Agent: holding}, path, ""},
		"by its public key":    {Keys{Agent: holding}, path + ".pub", ""},
		"as the agent's first": {Keys{Agent: holding, Home: t.TempDir()}, "", ""},
		"without an agent":     {Keys{}, path + ".pub", "does not hold it"},
		"with no key at all":   {Keys{Home: t.TempDir()}, "", "no SSH key"},
	} {
		signer, err := tc.keys.Signer(tc.path)
		if err == nil {
			signature, signing := Sign(signer, "test", nil)
			_, err = Verify(signature, "test", nil)
			err = errors.Join(signing, err)
		}
		if (err != nil) != (tc.fault != "") || err != nil && !strings.Contains(err.Error(), tc.fault) {
			t.Errorf("%s: got %v, want %q", name, err, tc.fault)
		}
	}
}
