package git

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// A login is the user and password in a repository's address. Git passes an
// address on as an argument, for every user of the target to see. So it gets the
// address without them, and they reach it by a credential helper and the environment.
//
// The zero login is that of an address which has none.
type login struct {
	address        string // as the task gave it
	server         string // the scheme, host and port that it is for
	user, password string
}

// cutLogin takes the login out of an address. A user alone counts, since that is
// where some services want a token.
func cutLogin(address string) (string, login) {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 || !slices.Contains([]string{"http", "https", "ftp", "ftps"}, scheme) {
		return address, login{}
	}
	user, password, _ := strings.Cut(authority[:at], ":")
	return scheme + "://" + rest[at+1:], login{address, scheme + "://" + authority[at+1:], unescape(user), unescape(password)}
}

// unescape decodes %XX, and like git keeps a % that starts no escape.
func unescape(text string) string {
	parts := strings.Split(text, "%")
	for i, part := range parts[1:] {
		if b, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8); err == nil && len(part) >= 2 {
			parts[i+1] = string([]byte{byte(b)}) + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return strings.Join(parts, "")
}

// options make git ask for the login, and for that server only. The empty helper
// switches off the user's own, which might answer otherwise or keep it.
func (l login) options() []string {
	if l.server == "" {
		return nil
	}
	helper := "credential." + l.server + ".helper="
	return []string{"-c", helper, "-c", helper + `!answer() { printf 'username=%s\npassword=%s\n' "$DROVER_GIT_USER" "$DROVER_GIT_PASSWORD"; }; answer`}
}

func (l login) environment() []string {
	if l.server == "" {
		return nil
	}
	return []string{"DROVER_GIT_USER=" + l.user, "DROVER_GIT_PASSWORD=" + l.password}
}

// storeLogin leaves the checkout with the address as the task gave it, so that a
// later git pull works. git config would take that only as an argument.
func (g *git) storeLogin() error {
	if g.login.server == "" {
		return nil
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	run := g.exec(g.enter() + "dir=$(" + g.command("rev-parse", "--git-common-dir") + ") && " +
		g.command("config", "--unset-all", "remote."+g.remote+".url") + ` && printf '%s\n' "$DROVER_GIT_REMOTE" >>"$dir/config"`)
	run.Env = append(run.Env, sdk.Sprintf("DROVER_GIT_REMOTE=[remote \"%s\"]\n\turl = \"%s\"", quoted(g.remote), quoted(g.login.address)))
	_, err := g.apply("Failed to set a new url for "+g.remote, run)
	return err
}
