package winrmtest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// Names in a [Realm].
const (
	Principal = User + "@DROVER.TEST"
	Host      = "windows.drover.test" // has the services HTTP and WSMAN
)

// A Realm is MIT's KDC on loopback.
type Realm struct {
	Config string // for KRB5_CONFIG

	t           testing.TB
	dir, keytab string
}

const realmConfig = `[libdefaults]
default_realm = DROVER.TEST
dns_lookup_kdc = false
dns_canonicalize_hostname = false
udp_preference_limit = 1
[realms]
DROVER.TEST = {
  kdc = 127.0.0.1:%[1]d
  kdc_listen = 127.0.0.1:%[1]d
  kdc_tcp_listen = 127.0.0.1:%[1]d
  database_name = %[2]s/database
  key_stash_file = %[2]s/stash
}
[logging]
kdc = STDERR
`

// StartRealm starts a KDC that serves until the test ends.
func StartRealm(t testing.TB) *Realm {
	t.Helper()
	dir := t.TempDir()
	r := &Realm{Config: dir + "/krb5.conf", t: t, dir: dir, keytab: dir + "/keytab"}
	check(t, os.WriteFile(r.Config, fmt.Appendf(nil, realmConfig, testenv.ReservePort(t), dir), 0o600))
	r.run("master\nmaster\n", "kdb5_util", "create", "-s")
	r.run(fmt.Sprintf(`addprinc +requires_preauth -pw "%s" %s
		addprinc -randkey HTTP/%[3]s
		addprinc -randkey WSMAN/%[3]s
		ktadd -k %[4]s HTTP/%[3]s WSMAN/%[3]s
		`, Password, User, Host, r.keytab), "kadmin.local")
	testenv.Serve(t, r.command("krb5kdc", "-n"), "commencing operation", 1)
	return r
}

// Kinit gets the user's tickets, and returns a value for KRB5CCNAME.
func (r *Realm) Kinit() string {
	r.t.Helper()
	cache := "FILE:" + r.dir + "/cache"
	r.run(Password+"\n", "kinit", "-c", cache, Principal)
	return cache
}

func (r *Realm) command(program string, args ...string) *exec.Cmd {
	r.t.Helper()
	cmd := exec.Command(testenv.Tool(r.t, program, "apt-get install krb5-kdc krb5-admin-server krb5-user"), args...)
	cmd.Env = []string{"LANG=C.UTF-8", "KRB5_CONFIG=" + r.Config, "KRB5_KDC_PROFILE=" + r.Config}
	return cmd
}

func (r *Realm) run(input, program string, args ...string) {
	r.t.Helper()
	cmd := r.command(program, args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}
