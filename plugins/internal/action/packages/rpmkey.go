package packages

import (
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type rpmKey struct {
	key, state    string
	fingerprints  []string
	validateCerts bool
}

func (a *rpmKey) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a key that rpm trusts.")
	s.CheckMode()
	s.String(&a.key, "key", "The key's URL or its file on the target. A key that rpm has can also go by its ID or fingerprint.").Required()
	s.String(&a.state, "state", "Whether rpm should have the key.").Choices("absent", "present").Default("present")
	s.Strings(&a.fingerprints, "fingerprint", "The fingerprints that the file must have for it to be imported. Those of subkeys count.")
	s.Bool(&a.validateCerts, "validate_certs", "Check the certificate of the URL.").Default(true)
}

// listKeys prints each key that rpm has: a mark, its package's name on a line, and its text.
const listKeys = `command -v rpm >/dev/null || { echo "rpm is not installed" >&2; exit 1; }
exec rpm -qa --nodigest --nosignature --qf '` + keyMark + `%{NAME}-%{VERSION}-%{RELEASE}\n%{DESCRIPTION}\n' gpg-pubkey`

const keyMark = "@package "

// importKey has rpm read the very bytes whose fingerprints were checked.
const importKey = `file=$(mktemp) || exit
trap 'rm -f "$file"' EXIT
cat >"$file" && rpm --import "$file"`

func (a *rpmKey) Run(h *sdk.Host, r *sdk.Result) error {
	text, err := a.load(h)
	if err != nil {
		return err
	}
	// A query may create the database, or the files that SQLite keeps beside it.
	listing, err := tool.Output(h, "cannot list the keys of rpm", tool.Scratch(tool.Script(listKeys)))
	if err != nil {
		return err
	}
	run, err := a.plan(text, listing)
	if run == nil {
		return err
	}
	return tool.Apply(h, r, "rpm failed", run)
}

// id returns the key's ID, if that is how the task gives it.
func (a *rpmKey) id() string {
	id := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(a.key)), "0X")
	if len(id) < 8 || strings.Trim(id, "0123456789ABCDEF") != "" {
		return ""
	}
	return id
}

// load returns the key's text, unless the task gives its ID.
func (a *rpmKey) load(h *sdk.Host) (string, error) {
	if strings.Contains(a.key, "://") {
		return web.Download(h, a.key, "", a.validateCerts)
	} else if a.id() != "" {
		return "", nil
	}
	file, err := files.Look(h, a.key)
	if err == nil && !file.Exists {
		err = sdk.Errorf("%s is neither a file on the target, a URL nor a key's ID", a.key)
	}
	return file.Data, err
}

// plan returns the call of rpm that is needed, or nil. Of a file's keys, the first decides.
func (a *rpmKey) plan(text, listing string) (*abi.Exec, error) {
	id := a.id()
	offered, err := parseKeys(text)
	switch {
	case id != "":
	case errors.Is(err, errKeyVersion):
		return nil, tool.Decline("read a key of this version")
	case err != nil || len(offered) == 0:
		return nil, sdk.Errorf("%s holds no public key", web.Public(a.key))
	default:
		id = offered[0].fingerprint
	}
	packages, asSubkey := holders(listing, id)
	switch held := asSubkey || len(packages) > 0; {
	case held == (a.state == "present"):
		return nil, nil
	case len(packages) > 0:
		return tool.Command(append([]string{"rpm", "--erase", "--allmatches"}, packages...)...), nil
	case held:
		return nil, sdk.Errorf("%s is a subkey, which cannot be removed alone", id).Fix("give the ID of its main key")
	case text == "":
		return nil, sdk.Errorf("rpm does not have the key %s, and an ID cannot be imported", id).Fix("give the key's file or URL")
	}
	for _, wanted := range a.fingerprints {
		wanted = strings.ToUpper(strings.ReplaceAll(wanted, " ", ""))
		if !slices.ContainsFunc(offered, func(k pgpKey) bool { return k.fingerprint == wanted }) {
			return nil, sdk.Errorf("no key in %s has the fingerprint %s; the first has %s", web.Public(a.key), wanted, id).Fix("check where the key comes from")
		}
	}
	run := tool.Script(importKey)
	run.Stdin = &abi.Content{Data: text}
	return run, nil
}

// holders returns the packages in what [listKeys] printed whose main key has some ID.
func holders(listing, id string) (packages []string, asSubkey bool) {
	for entry := range strings.SplitSeq("\n"+listing, "\n"+keyMark) {
		name, text, _ := strings.Cut(entry, "\n")
		keys, _ := parseKeys(text) // what cannot be read is not the key in question
		for _, k := range keys {
			if k.goesBy(id) && k.subkey {
				asSubkey = true
			} else if k.goesBy(id) && !slices.Contains(packages, name) {
				packages = append(packages, name)
			}
		}
	}
	return packages, asSubkey
}
