package lookup

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

type fixture struct {
	*testing.T
	dir, answers string
	engine       *lang.Engine
	scope        vars.Layer
}

var vaultKey = vault.NewSecret("", "pw")

func setUp(t *testing.T) *fixture {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/answers.txtar")
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{T: t, dir: t.TempDir(), answers: string(archive.Comment)}
	if err := txtar.Write(archive, f.dir); err != nil {
		t.Fatal(err)
	}
	reader := source.NewReader(nil, &vault.Keyring{Secrets: []vault.Secret{vaultKey}}, nil)
	hosts, err := inventory.Load(t.Context(), reader, []string{"h1,h2"}, inventory.Options{})
	if err != nil {
		t.Fatal(err)
	}
	strict := config.Default()
	strict.AllowUnknownOptions = false
	f.engine = lang.New(lang.Options{ReadFile: reader.Bytes, Library: library.New(library.Options{Lookups: New(Options{
		Reader:    reader,
		Settings:  strict,
		Inventory: func() *inventory.Inventory { return hosts },
		Environ:   func() []string { return []string{"SET={{ v }}", "HOME=" + f.dir, "PATH=" + os.Getenv("PATH")} },
	})})})
	f.scope = vars.Layer{"v": {Value: 1}, "bad": {Value: f.engine.Text("{{ nope }}", lang.Jinja, problem.Pos{})}, "playbook_dir": {Value: f.dir}}
	return f
}

// eval gives an expression's value in JSON, or "error: " and why.
func (f *fixture) eval(expression string) string {
	v, err := f.engine.Eval(f.Context(), f.engine.Expression(expression, lang.Jinja, problem.Pos{}), f.scope)
	if err != nil {
		return "error: " + err.Error()
	}
	text, err := pyjson.Encode(v, pyjson.Options{SortKeys: true})
	if err != nil {
		f.Error(err)
	}
	return strings.ReplaceAll(text, f.dir, "DIR")
}

// expect checks each expression's value or, after "error: ", a part of its error.
func (f *fixture) expect(cases map[string]string) {
	f.Helper()
	for expression, want := range cases {
		got := f.eval(expression)
		if part, fails := strings.CutPrefix(want, "error"); fails && strings.HasPrefix(got, "error") && strings.Contains(got, strings.TrimPrefix(part, ": ")) {
			continue
		}
		if got != want {
			f.Errorf("%s:\n got %s\nwant %s", expression, got, want)
		}
	}
}

func (f *fixture) write(name, text string) {
	path := filepath.Join(f.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		f.Fatal(err)
	}
}

func TestAnsibleAnswers(t *testing.T) {
	f := setUp(t)
	for _, line := range strings.Split(strings.TrimSpace(f.answers), "\n")[1:] {
		expression, want, _ := strings.Cut(line, " => ")
		f.expect(map[string]string{expression: want})
	}
}

func TestRefusals(t *testing.T) {
	f := setUp(t)
	f.write("loop.ini", "[global]\na=%(a)s\nb=5%\n")
	f.expect(map[string]string{
		`lookup('vars', 'no') | default('d')`:                  `"d"`,
		`lookup('env', 'NO', default=undef()) | default('d')`:  `"d"`,
		`q('file', 'a.txt', rstrp=false)`:                      "error: rstrip",
		`q('file', 'gone')`:                                    "error: /files/gone",
		`q('password', '/dev/null lengthh=3')`:                 `error: did you mean "length"`,
		`q('password', '/dev/null', encrypt='des_crypt')`:      "error: sha512_crypt",
		`q('sequence', 'start=-9223372036854775807 end=9')`:    "error: limit",
		`q('nested', range(3000) | list, range(3000) | list)`:  "error: limit",
		`q('ini', 'a file=loop.ini')`:                          "error: limit",
		`q('ini', 'b file=loop.ini')`:                          "error: interpolation=false",
		`q('config', 'remote_user', plugin_type='connection')`: "error: plugin_type is not supported",
		`q('config', 'COLOR_OK', on_missing='skip')`:           "error: no value for Ansible's setting COLOR_OK",
		`q('config', 'COLOR_OK', on_missing='warn')`:           "error: no value for Ansible's setting COLOR_OK",
		`q('url', 'http://127.0.0.1:1/', ciphers=['RC4'])`:     "error: ciphers is not supported",
		`q('url', 'file:///etc/hostname')`:                     "error: file lookup",
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	f := setUp(t)
	sealed, err := vault.Encrypt([]byte("[global]\nk=v\n"), vaultKey)
	if err != nil {
		t.Fatal(err)
	}
	f.write("sealed", string(sealed))
	f.write("bom.csv", "\ufeffk,\"a\r\nb\"\r\n")
	f.write("bom.ini", "\ufeff[global]\r\nk = a\r\n  b\r\n")
	f.write("latin.csv", "k\tcaf\xe9\n")
	f.expect(map[string]string{
		`q('unvault', 'sealed') + q('file', 'sealed') + q('ini', 'k file=sealed')`: `["[global]\nk=v\n", "[global]\nk=v", "v"]`,
		`q('csvfile', 'k file=bom.csv delimiter=,') + q('ini', 'k file=bom.ini')`:  `["a\nb", "a\nb"]`,
		`q('csvfile', 'k file=latin.csv encoding=latin-1')`:                        `["café"]`,
		`q('csvfile', 'k file=latin.csv')`:                                         "error: set the option encoding",
	})
}

func TestFirstFoundInALoop(t *testing.T) {
	f := setUp(t)
	f.write("role/vars/v.yml", "")
	maps.Copy(f.scope, vars.Layer{
		FolderVariable:        {Value: Folder("include_vars")},
		"ansible_search_path": {Value: []any{f.dir + "/role", f.dir + "/role/tasks"}},
	})
	f.expect(map[string]string{
		`q('first_found', nope, [bad, 'no,v.yml'])`:         `["DIR/role/vars/v.yml"]`,
		`q('first_found', {'files': [bad, 'top.txt']})`:     `["DIR/top.txt"]`,
		`q('first_found', {'files': [nope], 'skip': true})`: `[]`,
	})
}

func TestPasswordIsMadeOnce(t *testing.T) {
	f := setUp(t)
	got := make([]string, 20)
	var wg sync.WaitGroup
	for i := range got {
		wg.Go(func() { got[i] = f.eval(`lookup('password', 'keys/my db chars=digits length=30')`) })
	}
	wg.Wait()
	path := filepath.Join(f.dir, "keys/my db")
	hash := f.eval(`lookup('password', 'keys/my db', encrypt='md5_crypt')`)
	data, err := os.ReadFile(path)
	kept := parseStored(string(data))
	for _, password := range got {
		if err != nil || len(kept.password) != 30 || password != `"`+kept.password+`"` {
			t.Fatalf("a host got %s, and the file has %q, %v", password, data, err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(hash, `"$1$`+kept.salt+"$") {
		t.Errorf("got %v, %v and the hash %s for %q", info, err, hash, data)
	}
	f.write("known", "secret salt=abcdefgh\r\n")
	f.expect(map[string]string{
		`lookup('password', 'keys/my db encrypt=md5_crypt')`: hash,
		`lookup('password', 'known encrypt=md5_crypt')`:      `"$1$abcdefgh$cHJi5PXp/ki/ktXzqlk6I1"`,
	})
}

func TestURL(t *testing.T) {
	f := setUp(t)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, known := r.BasicAuth()
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/echo", http.StatusFound)
		case r.URL.Path == "/echo":
			fmt.Fprintf(w, "%s\r\n%s\n", r.UserAgent(), r.Header.Get("X-A"))
		case !known:
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, user, ":", password)
		}
	})
	plain, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()
	f.write(".netrc", "machine other login no password no\nmachine 127.0.0.1\n login me password mine\n")
	f.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	maps.Copy(f.scope, vars.Layer{"u": {Value: plain.URL}, "s": {Value: secure.URL}, "ansible_lookup_url_agent": {Value: "me"}})
	f.expect(map[string]string{
		`q('url', u ~ '/moved', headers={'X-A': 1})`:                               `["me", "1"]`,
		`q('url', u ~ '/moved', headers={'X-A': 1}, unredirected_headers=['x-a'])`: `["me", ""]`,
		`q('url', u ~ '/echo', http_agent='a', split_lines=false)`:                 `["a\r\n\n"]`,
		`q('url', u ~ '/moved', follow_redirects='none')`:                          "error: HTTP Error 302",
		`q('url', u, username='a', password='b') + q('url', u)`:                    `["a:b", "me:mine"]`,
		`q('url', u ~ '/x?token=1', use_netrc=false)`:                              "error: /x: HTTP Error 401",
		`q('url', s)`: "error: certificate",
		`q('url', s, validate_certs=false) + q('url', s, ca_path=playbook_dir ~ '/ca.pem')`: `["me:mine", "me:mine"]`,
	})
}
