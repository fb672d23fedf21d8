package account

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A userKey is the SSH key that a task wants a user to have.
type userKey struct {
	wanted                 bool
	kind, file, passphrase string
	comment                sdk.Optional[string]
	bits                   int
}

// A foundKey is what is at the key's path.
type foundKey struct {
	path                string
	exists              bool
	fingerprint, public string
}

func (k *userKey) declare(s *sdk.Spec) {
	s.Bool(&k.wanted, "generate_ssh_key", "Give the user an SSH key, unless it has that one.")
	s.String(&k.kind, "ssh_key_type", "The key's type, as ssh-keygen names it.").Default("rsa")
	s.Int(&k.bits, "ssh_key_bits", "Its size, if not ssh-keygen's default.")
	s.Path(&k.file, "ssh_key_file", "Its path, as seen from the home folder. By default .ssh/id_TYPE.")
	sdk.Opt(s.String, &k.comment, "ssh_key_comment", `Its comment. By default "ansible-generated on" and the host's name.`)
	s.String(&k.passphrase, "ssh_key_passphrase", "Its passphrase.").NoLog()
	s.Returns("ssh_key_file", "The private key's path.")
	s.Returns("ssh_public_key", "The public key.")
	s.Returns("ssh_fingerprint", "What ssh-keygen -l says of it.")
}

func (k *userKey) path() string {
	if !k.wanted {
		return ""
	}
	return cmp.Or(k.file, ".ssh/id_"+k.kind)
}

// makeHome takes a folder, its owner, a skeleton and a umask. It follows login.defs
// as useradd does.
const makeHome = `set -e
defs() { awk -v name="$1" '$1 == name { print $2 }' /etc/login.defs 2>/dev/null || :; }
mode=$(defs HOME_MODE) mask=${4:-$(defs UMASK)}
mkdir -p -- "$(dirname -- "$1")"
mkdir -m 700 -- "$1"
[ ! -d "$3" ] || cp -RPp -- "$3/." "$1"
chmod "${mode:-$(printf %o $((0777 & ~0${mask:-22})))}" "$1"
chown -Rh "$2" "$1"
! command -v restorecon >/dev/null || restorecon -R "$1"`

// makeKey takes a path, its owner, "ask" or nothing, and ssh-keygen's options. The key
// is made where the user cannot interfere, and an old one stays until that has worked.
// It is moved in, since a file made in the user's folder could be swapped for a link
// before it had its mode. With no terminal, ssh-keygen reads a passphrase from its input.
const makeKey = `set -e
key=$1 owner=$2 ask=$3 folder=$(dirname -- "$1")
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset DISPLAY WAYLAND_DISPLAY SSH_ASKPASS_REQUIRE
${ask:+setsid} ssh-keygen -q -f "$work/key" -C "ansible-generated on $(uname -n)" "$@"
chown "$owner" "$work/key" "$work/key.pub"
[ -e "$folder" ] || { mkdir -m 700 "$folder"; chown -h "$owner" "$folder"; }
rm -f "$key" "$key.pub"
mv "$work/key" "$key"
mv "$work/key.pub" "$key.pub"
! command -v restorecon >/dev/null || restorecon "$folder" "$key" "$key.pub"`

// furnish gives a user that exists its home and its key.
func (a *user) furnish(h *sdk.Host, r *sdk.Result, p person) error {
	home, owner := p.passwd.at(homeColumn), p.passwd.at(idColumn)+":"+p.passwd.at(gidColumn)
	needsHome, needsKey := a.createHome && !p.hasHome && home != "", a.key.wanted && (!p.key.exists || a.force && a.key.passphrase == "")
	if a.key.wanted && a.force && !needsKey {
		r.Warn("%s stays, since force does not replace a key when ssh_key_passphrase is given: remove it first", p.key.path)
	}
	if needsHome {
		skeleton := cmp.Or(a.skeleton, "/etc/skel")
		script := tool.Script(makeHome, home, owner, skeleton, a.umask)
		script.Intent = "make the home " + sdk.Quote(home) + " of " + sdk.Quote(a.name) + " from " + sdk.Quote(skeleton)
		if err := tool.Apply(h, r, "cannot make "+home, script); err != nil {
			return err
		}
		if err := foretellHome(h, p.passwd, skeleton, a.umask); err != nil {
			return err
		}
	}
	if needsKey && h.Check { // its result tells of the key as it is
		r.Changed = true
	} else if needsKey {
		if !p.hasHome && !needsHome && a.key.path()[0] != '/' {
			r.Set("rc", 1)
			return sdk.Errorf("User %s home directory does not exist", a.name).Fix("set create_home, or give ssh_key_file as a full path")
		}
		err := a.key.generate(h, r, p.key.path, owner)
		if err != nil {
			return err
		}
		if h.Plan {
			err = foretellKey(h, p.passwd, p.key.path)
		} else {
			p, err = a.observe(h)
		}
		if err != nil {
			return err
		}
	}
	if a.key.wanted {
		r.Set("ssh_fingerprint", p.key.fingerprint)
		r.Set("ssh_key_file", p.key.path)
		r.Set("ssh_public_key", orNil(sdk.Optional[string]{Value: p.key.public, Set: p.key.public != ""}))
	}
	return nil
}

func (k *userKey) generate(h *sdk.Host, r *sdk.Result, path, owner string) error {
	comment, err := files.Expand(h, k.comment.Value)
	if err != nil {
		return err
	}
	args := words(path, owner, "ask")
	if k.passphrase == "" {
		args = words(path, owner, "", "-N", "")
	}
	options := slices.Concat(words("-t", k.kind), tool.Flag(k.bits > 0, "-b", strconv.Itoa(k.bits)), tool.Flag(k.comment.Set, "-C", comment))
	script := tool.Intend(tool.Script(makeKey, append(args, options...)...), append(words("ssh-keygen", "-f", path), options...)...)
	script.Stdin = &abi.Content{Data: k.passphrase + "\n" + k.passphrase + "\n"}
	if err = tool.Apply(h, r, "cannot make "+path, script); err != nil {
		r.Set("rc", script.Status)
	}
	return err
}
