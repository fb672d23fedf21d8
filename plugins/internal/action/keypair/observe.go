package keypair

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A pair is what the two files hold.
type pair struct {
	files [2]files.Node // private and public
	umask int

	bits              int
	kind, fingerprint string // empty if the private file is no key
	derived           string // its public half; empty if it is locked
	public            publicKey
}

type publicKey struct{ key, comment string }

// inspect prints the umask, the public half of the key $1, and its description. That is
// made from the half, since for a private key ssh-keygen describes whatever $1.pub holds.
const inspect = `command -v ssh-keygen >/dev/null || exit
umask
[ -f "$1" ] || exit 0
half=$(ssh-keygen -P '' -y -f "$1")
printf '%s\n' "${half%%
*}"
if [ -n "$half" ]; then printf '%s\n' "$half" | ssh-keygen -l -f /dev/stdin; else ssh-keygen -l -f "$1"; fi
exit 0`

func (a *keypair) observe(h *sdk.Host) (pair, error) {
	probes := a.Probes(true, a.path, a.path+".pub")
	folder, look := &abi.Stat{Path: files.Dir(a.path), Follow: true}, tool.QueryScript(inspect, files.Operand(a.path))
	public, err := files.Look(h, a.path+".pub", append(files.Ops(probes...), folder, look)...)
	switch {
	case look.Err == nil && look.Status != 0:
		return pair{}, tool.Decline("make a key without ssh-keygen")
	case folder.Err == nil && folder.Entry.Kind != abi.Directory:
		return pair{}, sdk.Errorf("the directory %s does not exist", folder.Path).Fix("create it first, with the action file")
	case probes[0].Entry.Kind == abi.Directory:
		return pair{}, sdk.Errorf("%s is a directory", a.path).Fix("name the key's file")
	case err != nil:
		return pair{}, err
	}
	found := parsePair(look.Stdout, public.Data)
	found.files = [2]files.Node{probes[0].Node(), probes[1].Node()}
	return found, nil
}

// parsePair reads what [inspect] printed, and the public key's file.
func parsePair(inspected, public string) (p pair) {
	lines := append(strings.Split(inspected, "\n"), "", "")
	umask, _ := strconv.ParseInt(lines[0], 8, 32)
	p.umask, p.derived, p.public = int(umask), parsePublic(lines[1]).key, parsePublic(public)
	if words := strings.Fields(lines[2]); len(words) > 2 {
		p.bits, _ = strconv.Atoi(words[0])
		p.fingerprint, p.kind = words[1], strings.ToLower(strings.Trim(words[len(words)-1], "()"))
	}
	return p
}

func parsePublic(text string) publicKey {
	parts := append(strings.SplitN(strings.Trim(text, " \r\n"), " ", 3), "")
	if len(parts) < 3 {
		return publicKey{}
	}
	return publicKey{parts[0] + " " + parts[1], parts[2]}
}

// describe returns one side of a diff.
func (p pair) describe() abi.Dict {
	d := abi.Dict{}
	if p.fingerprint != "" {
		d = abi.DictOf("size", p.bits, "type", p.kind, "fingerprint", p.fingerprint, "format", "")
	}
	if _, data, ok := strings.Cut(p.public.key, " "); ok {
		d = append(d, abi.DictOf("comment", p.public.comment, "public_key", data)...)
	}
	return d
}
