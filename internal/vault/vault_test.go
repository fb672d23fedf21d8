package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// Written by ansible-vault 2.20, with the password "pw".
const fromAnsible = `$ANSIBLE_VAULT;1.2;AES256;dev
39643663666361316236626465313538643936313766373933656365336264393635323736353232
3563313536303134306664386230613063636435616261650a653332333935373039353531356234
32363730323037303739646265393037373531383531373935653531333632313734353132383430
3635373664326263370a633033356632656534623134376539623865323265383134343263656430
3237
`

func keyring(pairs ...string) *Keyring {
	k := new(Keyring)
	for i := 0; i < len(pairs); i += 2 {
		k.Secrets = append(k.Secrets, NewSecret(pairs[i], pairs[i+1]))
	}
	return k
}

func TestDecrypt(t *testing.T) {
	right := keyring("other", "no", "default", "pw")
	for name, tc := range map[string]struct {
		data string
		keys *Keyring
		err  string
	}{
		"as written":     {fromAnsible, right, ""},
		"CRLF and a BOM": {bom + strings.ReplaceAll(fromAnsible, "\n", "\r\n"), right, ""},
		"indented":       {strings.ReplaceAll("\n"+fromAnsible, "\n", "\n  "), right, ""},
		"no password":    {fromAnsible, nil, "no vault password was given"},
		"wrong password": {fromAnsible, keyring("dev", "no"), `encrypted for vault id "dev"`},
		"marked file":    {fromAnsible, keyring("dev", bom+"pw"), "byte order mark"},
		"label differs":  {fromAnsible, &Keyring{right.Secrets, true}, "no vault password fits"},
		"cut short":      {fromAnsible[:200], right, "damaged"},
		"altered":        {strings.Replace(fromAnsible, "\n3237", "\n3232", 1), right, "no vault password fits"},
		"folded":         {strings.ReplaceAll(fromAnsible, "\n", " "), right, "!vault |"},
		"other cipher":   {strings.Replace(fromAnsible, "AES256", "AES", 1), right, "not supported"},
		"plain":          {"a: 1", right, "not vault-encrypted"},
	} {
		plain, err := tc.keys.Decrypt([]byte(tc.data))
		if tc.err == "" && string(plain) != "secret: é\n" || tc.err != "" && !strings.Contains(fmt.Sprint(err), tc.err) {
			t.Errorf("%s: got %q, %v; want error %q", name, plain, err, tc.err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for size, header := range map[int]string{0: "1.1;AES256", 15: "1.2;AES256;prod", 16: "1.1;AES256", 1000: "1.2;AES256;prod"} {
		label := DefaultLabel
		if strings.HasSuffix(header, "prod") {
			label = "prod"
		}
		want := bytes.Repeat([]byte{0xff}, size)
		data, err := Encrypt(want, NewSecret(label, "pw"))
		if err != nil || !bytes.HasPrefix(data, []byte(magic+";"+header+"\n")) {
			t.Fatalf("%d bytes: got %q, %v", size, data, err)
		}
		got, secret, err := keyring("mine", "pw").Unlock(data)
		if err != nil || !bytes.Equal(got, want) || secret.Label != label {
			t.Errorf("%d bytes: got %d bytes for %q, %v", size, len(got), secret.Label, err)
		}
	}
}

func TestPrintingHidesPasswords(t *testing.T) {
	k := keyring("dev", "hunter2")
	if text := fmt.Sprintf("%v %+v %#v", k, k, k); strings.Contains(text, "hunter2") {
		t.Errorf("the password is in %s", text)
	}
}

func TestOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	inner, err := Encrypt([]byte("inner\n"), NewSecret("", "pw"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"file": " pw\r\n", "empty": "\n", "vaulted": string(inner), "plain.sh": "pw\n", "fails.sh": "#!/bin/sh\nexit 2\n",
		"script.sh": "#!/bin/sh\necho \" s$#\"\n", "keys-client.sh": "#!/bin/sh\necho \"$1 $2\"\n",
	} {
		mode := os.FileMode(0o600)
		if filepath.Ext(name) == ".sh" {
			mode = 0o700
		}
		if err := os.WriteFile(name, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, tc := range []struct {
		options Options
		want    string
	}{
		{Options{PasswordFiles: []string{"file"}}, "default=pw;"},
		{Options{IDs: []string{"file", "b@vaulted"}, DefaultLabel: "a"}, "a=pw;b=inner;"},
		{Options{IDs: []string{"a@script.sh", "b@keys-client.sh"}}, "a= s0;b=--vault-id b;"},
		{Options{IDs: []string{"a@prompt"}, Ask: true}, "a=Vault password (a):;default=Vault password:;"},
		{Options{IDs: []string{"a@missing", "b@file"}}, "warned;b=pw;"},
		{Options{IDs: []string{"a@missing", "b@file"}, Confirm: true}, "missing: the vault password file does not exist"},
		{Options{Ask: true, Confirm: true}, "the two vault passwords differ"},
		{Options{IDs: []string{"empty"}}, "empty: the vault password is empty"},
		{Options{IDs: []string{"fails.sh"}}, "fails.sh: the vault password script failed"},
		{Options{IDs: []string{"plain.sh"}}, "plain.sh: cannot run"},
		{Options{IDs: []string{"a;b@file"}}, `vault id "a;b" cannot`},
	} {
		var got string
		tc.options.Warn = func(string) { got += "warned;" }
		tc.options.Prompt = func(_ context.Context, question string) (string, error) { return question, nil }
		if k, err := Open(t.Context(), tc.options); err != nil {
			got = err.Error()
		} else {
			for _, s := range k.Secrets {
				got += s.Label + "=" + s.password() + ";"
			}
		}
		if !strings.HasPrefix(got, tc.want) {
			t.Errorf("%v: got %q, want %q", tc.options.IDs, got, tc.want)
		}
	}
}

func TestChoose(t *testing.T) {
	two := keyring("a", "1", "b", "2")
	if s, err := two.Choose("b"); err != nil || s.password() != "2" {
		t.Errorf("b: got %q, %v", s.Label, err)
	}
	for _, label := range []string{"", "c"} {
		if _, err := two.Choose(label); err == nil {
			t.Errorf("%q chose one of two secrets", label)
		}
	}
}

func TestAnsibleReadsOurs(t *testing.T) {
	program := testenv.Tool(t, "ansible-vault", "pip install ansible-core")
	t.Chdir(t.TempDir())
	data, err := Encrypt([]byte("secret: é\n"), NewSecret("prod", "pw"))
	if err := errors.Join(err, os.WriteFile("sealed", data, 0o600), os.WriteFile("pw", []byte("pw\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(program, "decrypt", "--vault-id=prod@pw", "--output=-", "sealed").Output()
	if err != nil || string(out) != "secret: é\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
