package config

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

var keyed = `key = "workers"
` + sound + `
[jobs.site.variables]
zone = { choices = ["b", "a"], required = true }
ratio.default = 1.0
tree = { type = "Dict", default = { a = [{ b = 9007199254740993 }] } }
[jobs.site.variables.pin]
secret = true
[schedules.nightly]
job = "site"
cron = "0 2 * * *"
time_zone = "Europe/Berlin"
plan = true
vars = { zone = "a", tree = { c.d = 1 } }
`

func TestCatalog(t *testing.T) {
	f, err := load(t, keyed)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(f.Catalog("ops").Jobs)
	want := `[{"name":"site","playbook":"site.yml","inventory":"live","slices":1,"may_run":false,"variables":[` +
		`{"name":"zone","type":"string","choices":["b","a"],"required":true},{"name":"ratio","type":"number","default":1.0},` +
		`{"name":"tree","type":"dict","default":{"a":[{"b":9007199254740993}]}},{"name":"pin","type":"string","secret":true}]}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if jobs := f.Catalog("nobody").Jobs; len(jobs) > 0 {
		t.Errorf("someone without a role has %+v", jobs)
	}
}

func TestFaultsOfVariablesAndSchedules(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{`required = true`, `default = "c"`, "variables.zone.default: the variable zone is not among its choices"},
		{`required = true`, `requird = true`, `did you mean "required"?`},
		{`required = true`, `type = "int"`, `"int" is no type`},
		{`["b", "a"]`, `["a", 1.10]`, "zone.choices: 1.1 is not of the type string"},
		{`["b", "a"]`, `[]`, "nothing to choose"},
		{`ratio.default = 1.0`, `ratio = { type = "string", default = 1.10 }`, "ratio.default: it is not of the type string"},
		{`ratio.default = 1.0`, `ratio = { type = "integer", default = "3" }`, "ratio.default: it is not of the type integer"},
		{`ratio.default = 1.0`, `ratio.default = 2027-01-01`, "cannot be a date"},
		{`ratio.default = 1.0`, `ratio.default = nan`, "cannot be nan"},
		{`ratio.default`, `my-ratio.default`, "cannot be a variable's name"},
		{`ratio.default`, `token.default`, "the table variables and the credential api both set vars.token"},
		{`folder = "."`, "folder = '.'\nvars = ['zone']", "both set vars.zone"},
		{`folder = "."`, "folder = '.'\nallow = ['limit']", `"limit" is no option`},
		{`folder = "."`, "folder = '.'\nallow = ['Tags']\nsettings.tags = 'safe'", "the caller and settings both set tags"},
		{`secret = true`, "secret = true\ndefault = 'hunter2'", "a secret can have no default"},
		{`secret = true`, "secret = true\nchoices = ['hunter2']", "a secret can have no default and no choices"},
		{`secret = true`, "secret = true\ntype = 'integer'", "always a string"},
		{`secret = true`, "secret = true\nrequired = true", "cannot give the secret variable pin"},
		{`zone = "a",`, `zone = "a", pin = "hunter2",`, "cannot give the secret variable pin"},
		{`zone = "a",`, ``, "schedules.nightly.vars: the job site requires the variable zone"},
		{`zone = "a",`, `zone = "a", other = 1,`, `caller set "other"`},
		{`job = "site"`, `job = "sit"`, `"sit" is not defined`},
		{`0 2 * * *`, `0 2 * *`, "schedules.nightly.cron:"},
		{`time_zone = "Europe/Berlin"`, ``, `time_zone: "" is no time zone`},
		{`plan = true`, "plan = true\ncheck = true", "both plan and check"},
		{`plan = true`, "limit = '@hosts'", "cannot hold @"},
		{`schedules.nightly`, `schedules."a/b"`, "cannot be a schedule's name"},
		{`key = "workers"`, ``, "a secret variable needs the workers' key"},
		{`key = "workers"`, ``, "a schedule needs the workers' key"},
		{`key = "workers"`, `key = "key"`, "it is ops's key too"},
		{`key = "workers"`, `key = "workers.pub"`, "no private SSH key"},
		{`key = "workers"`, `key = "hunter2"`, "key: it names no file"},
	} {
		_, err := load(t, strings.Replace(keyed, tc.old, tc.new, 1))
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", tc.new, err, tc.want)
		}
	}
}

func TestKindsOfWorkersKey(t *testing.T) {
	f, err := load(t, keyed)
	if err != nil {
		t.Fatal(err)
	}
	text := func(block *pem.Block, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return string(pem.EncodeToMemory(block))
	}
	curve, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	large, _ := rsa.GenerateKey(rand.Reader, 2048)
	for want, key := range map[string]string{
		"":                       "\ufeff" + strings.ReplaceAll(text(ssh.MarshalPrivateKey(large, "")), "\n", "\r\n"),
		"neither an Ed25519 key": text(ssh.MarshalPrivateKey(curve, "")),
		"has a passphrase":       text(ssh.MarshalPrivateKeyWithPassphrase(large, "", []byte("x"))),
	} {
		if err := os.WriteFile(f.Key, []byte(key), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(f.path); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheWorkersKeySignsOnlyWhatAScheduleSays(t *testing.T) {
	f, err := load(t, keyed)
	if err != nil {
		t.Fatal(err)
	}
	workers, ops := f.key.Signer.PublicKey(), f.Users["ops"].public[0]
	judge := func(key ssh.PublicKey, change func(*order.Launch)) (string, error) {
		o := order.Order{Launch: f.Schedules["nightly"].Launch()}
		change(o.Launch)
		name, err := f.Signatory(key, o)
		if err == nil {
			_, err = f.PermitOrder(name, ssh.FingerprintSHA256(key), o)
		}
		return name, err
	}
	if name, err := judge(workers, func(*order.Launch) {}); name != "schedule:nightly" || err != nil {
		t.Errorf("got %q, %v", name, err)
	}
	if _, err := judge(ops, func(*order.Launch) {}); err == nil {
		t.Error("a user signed for a schedule")
	}
	for name, change := range map[string]func(*order.Launch){
		"a run":            func(l *order.Launch) { l.Plan = false },
		"a limit":          func(l *order.Launch) { l.Limit = "h1" },
		"slices":           func(l *order.Launch) { l.Slices = 2 },
		"other variables":  func(l *order.Launch) { l.Vars = map[string]json.RawMessage{"zone": []byte(`"b"`)} },
		"another schedule": func(l *order.Launch) { l.Schedule = "daily" },
		"no schedule":      func(l *order.Launch) { l.Schedule = "" },
	} {
		if _, err := judge(workers, change); err == nil {
			t.Errorf("the workers' key may ask for %s", name)
		}
	}
	if _, err := f.Signatory(workers, order.Order{Answer: &order.Answer{Approve: true}}); err == nil {
		t.Error("the workers' key may approve")
	}
}
