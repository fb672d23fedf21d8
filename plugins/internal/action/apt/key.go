package apt

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type key struct {
	id, state, data, file, url, keyserver, keyring string
	validateCerts                                  bool
}

func (a *key) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a key that apt trusts. It needs gpg and apt-key, which Debian 13 no longer has: " +
		"prefer signed_by of deb822_repository.")
	s.CheckMode()
	s.String(&a.id, "id", "The key's fingerprint, or its last 8 or 16 digits. With it, a key that is there is not fetched.")
	s.String(&a.state, "state", "Whether the key should be there.").Choices("absent", "present").Default("present")
	s.String(&a.data, "data", "The key itself.")
	s.Path(&a.file, "file", "The key's file on the target.")
	s.String(&a.url, "url", "Where the target downloads the key.")
	s.String(&a.keyserver, "keyserver", "The server from which the target gets the key with this id.")
	s.Path(&a.keyring, "keyring", "The keyring's file, if not apt's main one.")
	s.Bool(&a.validateCerts, "validate_certs", "Check the certificate of url.").Default(true)
	s.Exclusive("data", "file", "keyserver", "url")
	s.OneOf("id", "data", "file", "url")
	s.Returns("id", "The key's id, as given or found. So is key_id.")
	s.Returns("fp", "Its last 16 digits.")
	s.Returns("short_id", "Its last 8.")
	s.Returns("before", "The ids that apt trusted.")
	s.Returns("after", "Those that it trusts after a change.")
}

func (a *key) Run(h *sdk.Host, r *sdk.Result) error {
	if a.id == "" {
		if err := a.identify(h); err != nil {
			return err
		}
	}
	id := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(a.id, " ", "")), "0X")
	if len(id) != 8 && len(id) < 16 || strings.Trim(id, "0123456789ABCDEF") != "" {
		return sdk.Errorf("Invalid key_id").Fix("give 8, or 16 or more, hexadecimal digits")
	}
	long := id[max(0, len(id)-16):]
	r.Dict = abi.DictOf("id", a.id, "key_id", id, "fp", long, "short_id", id[len(id)-8:])
	settled := func(name string) (bool, error) {
		listing, err := tool.Output(h, "Unable to list public keys", tool.Scratch(a.list()))
		ids := keyIDs(listing, len(long), false)
		if a.state == "absent" && !slices.Contains(ids, long) && slices.Contains(keyIDs(listing, len(long), true), long) {
			r.Warn("the key %s has expired, so it counts as absent and stays in its keyring; remove it with apt-key del", id)
		}
		r.Set(name, ids)
		return slices.Contains(ids, long) == (a.state == "present"), err
	}
	if ok, err := settled("before"); ok || err != nil {
		return err
	}
	if !h.Check { // its result has no "after", and it needs no key
		if err := a.apply(h, id); err != nil {
			return err
		}
		if ok, err := settled("after"); err != nil {
			return err
		} else if !ok {
			r.Changed = true // it may have added another key
			return sdk.Errorf("apt-key did not return an error, but the key %s is not %s", id, a.state).
				Fix("check that the id is that of the main key, and that the key has not expired")
		}
	}
	r.Changed = true
	return nil
}

func (a *key) aptKey(args ...string) *abi.Exec {
	return tool.Command(slices.Concat([]string{"apt-key"}, tool.Flag(a.keyring != "", "--keyring", a.keyring), args)...)
}

// list does not ask about a keyring that is missing, since apt-key would make it.
func (a *key) list() *abi.Exec {
	return tool.Script(`[ -z "$1" ] || [ -e "$1" ] || exit 0
exec apt-key ${1:+--keyring "$1"} adv --list-public-keys --with-colons`, a.keyring)
}

// receiveKey tries five times, since key servers are pools with dead members. dirmngr
// takes a proxy only from an option, which gpg reads from a file: it may hold a password.
const receiveKey = `options=$(mktemp) || exit
trap 'rm -f "$options"' EXIT
proxy=${HTTPS_PROXY:-${https_proxy:-${HTTP_PROXY:-$http_proxy}}}
[ -z "$proxy" ] || printf 'keyserver-options http-proxy=%s\n' "$proxy" >"$options"
for _ in 1 2 3 4 5; do
	apt-key ${1:+--keyring "$1"} adv --options "$options" --no-tty --keyserver "$2" --recv "$3" && exit
done`

// load puts the key in data, from wherever the task says that it is.
func (a *key) load(h *sdk.Host) (err error) {
	switch {
	case a.data != "":
	case a.file != "":
		read := abi.Read{Path: a.file}
		err = h.Do(&read)
		a.data = read.Data
	case a.url != "":
		a.data, err = web.Download(h, a.url, "", a.validateCerts)
	default:
		err = sdk.Errorf("needed one of data, file, url or keyserver to add the key %s", a.id)
	}
	return err
}

// showKey gives gpg a home of its own, so that the user's is neither made nor read.
const showKey = `home=$(mktemp -d) || exit
gpg --homedir "$home" --batch --with-colons; status=$?; rm -rf "$home"; exit $status`

func (a *key) identify(h *sdk.Host) error {
	if err := a.load(h); err != nil {
		return err
	}
	show := tool.Scratch(tool.Script(showKey))
	show.Stdin = &abi.Content{Data: a.data}
	listing, err := tool.Output(h, "Unable to extract key", show)
	a.id = append(keyIDs(listing, 16, true), "")[0]
	return err
}

func (a *key) apply(h *sdk.Host, id string) error {
	var run *abi.Exec
	switch {
	case a.state == "absent":
		run = a.aptKey("del", id)
	case a.keyserver != "":
		run = tool.Script(receiveKey, a.keyring, a.keyserver, id)
	default:
		if err := a.load(h); err != nil {
			return err
		}
		run = a.aptKey("add", "-")
		run.Stdin = &abi.Content{Data: a.data}
	}
	return tool.Apply(h, nil, "apt-key failed", run)
}

// keyIDs returns the last digits of each key and subkey in gpg's listing.
func keyIDs(listing string, digits int, expiredToo bool) []string {
	ids := []string{}
	for _, line := range tool.Lines(listing) {
		if f := strings.Split(line, ":"); len(f) > 4 && (f[0] == "pub" || f[0] == "sub") && (f[1] != "e" || expiredToo) {
			ids = append(ids, f[4][max(0, len(f[4])-digits):])
		}
	}
	return ids
}
