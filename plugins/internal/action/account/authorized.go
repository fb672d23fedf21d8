package account

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type authorizedKey struct {
	user, key, state                            string
	path, options, comment                      sdk.Optional[string]
	exclusive, manageDir, follow, validateCerts bool
}

func (a *authorizedKey) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes the SSH keys that let someone log in as a user.")
	s.CheckMode()
	s.String(&a.user, "user", "The user.").Required()
	s.String(&a.key, "key", "The public keys, one on each line; or an http, https or file URL at which the target finds them.").Required()
	s.String(&a.state, "state", "Whether they should be there.").Choices("absent", "present").Default("present")
	sdk.Opt(s.Path, &a.path, "path", "The file, if not .ssh/authorized_keys in the user's home.")
	sdk.Opt(s.String, &a.options, "key_options", "Options of sshd(8) for each key, in place of its own.")
	sdk.Opt(s.String, &a.comment, "comment", "A comment for each key, in place of its own.")
	s.Bool(&a.exclusive, "exclusive", "Remove every other line. In a loop, each item removes the one before it.")
	s.Bool(&a.manageDir, "manage_dir", "When the file changes, make its folder, and give that to the user alone. Turn it off for a folder that users share.").Default(true)
	s.Bool(&a.follow, "follow", "Write through a link, and do not replace it.")
	s.Bool(&a.validateCerts, "validate_certs", "Check the certificate of an https URL.").Default(true)
	s.Returns("keyfile", "The file's path.")
}

// observeKeys takes a user and a path. It reads the file too, so that a task with
// nothing to do needs no second round trip.
const observeKeys = `passwd=$(lookup passwd "$1")
say passwd "$passwd"
home=${passwd%:*}
file=${2:-${home##*:}/.ssh/authorized_keys}
[ ! -f "$file" ] || sed 's/^/line /' <"$file" || exit`

func (a *authorizedKey) Run(h *sdk.Host, r *sdk.Result) error {
	if err := cmp.Or(checkName("user", a.user), tool.OneLine("key_options", a.options.Value), tool.OneLine("comment", a.comment.Value)); err != nil {
		return err
	}
	source, err := a.fetch(h)
	if err != nil {
		return err
	}
	keys, err := a.wanted(source)
	if err != nil {
		return err
	}
	observe, described := a.observe, abi.Stat{Path: a.path.Value}
	if h.Plan {
		observe = a.foresee
	}
	owner, old, err := observe(h, &described)
	switch {
	case err != nil:
		return err
	case owner == nil && !h.Check:
		return sdk.Errorf("Failed to lookup user %s: there is no such user", a.user).Fix("add it first, with the user action")
	case owner == nil && a.path.Value == "":
		return sdk.Errorf("Either user must exist or you must provide full path to key file in check mode")
	}
	path := a.file(owner)
	r.Dict = abi.DictOf("user", a.user, "key", a.key, "state", a.state, "path", orNil(a.path), "keyfile", path, "key_options", orNil(a.options),
		"comment", orNil(a.comment), "exclusive", a.exclusive, "manage_dir", a.manageDir, "follow", a.follow, "validate_certs", a.validateCerts)
	if a.plan(old, keys) == old {
		files.Describe(r, described.Entry)
		return nil
	}
	if err := a.write(h, r, path, owner, keys); err != nil || a.path.Value == "" {
		return err
	}
	err = h.Do(&described)
	files.Describe(r, described.Entry)
	return err
}

// observe returns the user and its keys. If the task has a path, it performs described too.
func (a *authorizedKey) observe(h *sdk.Host, described *abi.Stat) (owner entry, keys files.Text, err error) {
	look := tool.QueryScript(lookup+observeKeys, a.user, a.path.Value)
	ops := []abi.Op{look}
	if a.path.Value != "" {
		ops = append(ops, described)
	}
	err = cmp.Or(h.Do(ops...), tool.Failure("cannot read the keys", look))
	found := parseAnswers(look.Stdout)
	return found.named("passwd", a.user), files.OfLines(found["line"]), err
}

func (a *authorizedKey) file(owner entry) string {
	return cmp.Or(a.path.Value, files.Join(owner.at(homeColumn), ".ssh/authorized_keys"))
}

func orNil(text sdk.Optional[string]) any {
	if !text.Set {
		return nil
	}
	return text.Value
}

// fetch returns the text of the keys.
func (a *authorizedKey) fetch(h *sdk.Host) (string, error) {
	switch scheme, rest, _ := strings.Cut(a.key, ":"); scheme {
	case "file":
		if authority, ok := strings.CutPrefix(rest, "//"); ok {
			rest = authority[max(0, strings.IndexByte(authority, '/')):]
		}
		read := abi.Read{Path: rest}
		err := h.Do(&read)
		return read.Data, err
	case "http", "https":
		response, err := web.Request{URL: a.key, Insecure: !a.validateCerts}.Do(h)
		if err != nil {
			return "", err
		} else if response.Status != 200 {
			return "", sdk.Errorf("Error getting key from: the URL in key: %s", response.Message).Fix("check that the target can reach it")
		}
		return response.Body, nil
	}
	return a.key, nil
}

func (a *authorizedKey) write(h *sdk.Host, r *sdk.Result, path string, owner entry, keys []keyLine) error {
	folder, link, file := abi.Stat{Path: files.Dir(path)}, abi.Stat{Path: path}, abi.Stat{Path: path, Follow: true}
	realFolder := abi.Stat{Path: folder.Path, Follow: true}
	if err := h.Do(&folder, &realFolder, &link, &file); err != nil {
		return err
	} else if kind := file.Entry.Kind; kind != abi.File && kind != abi.Absent {
		return sdk.Errorf("%s is not a regular file", path).Fix("remove it")
	}
	// The user can plant links in its home, and must not be handed what they point to.
	linked := link.Entry.Kind == abi.Symlink || folder.Entry.Kind == abi.Symlink
	if e := file.Entry; linked && !a.follow && e.Kind == abi.File && e.UID != owner.number(idColumn) && e.Mode&0o004 == 0 {
		return sdk.Errorf("%s is a link to a file that %s may not read", path, a.user).Fix("remove the link, or set follow if it is meant")
	}
	var prepare abi.Op
	switch {
	case folder.Entry.Kind == abi.Absent && a.manageDir:
		script := tool.Script(`mkdir -m 700 -- "$1" && chown -h -- "$2" "$1" && { ! command -v restorecon >/dev/null || restorecon "$1"; }`,
			folder.Path, owner.at(idColumn)+":"+owner.at(gidColumn))
		prepare = files.Scripted(script, folder.Path, owner.madePrivate, "install", "-d", "-m", "700", "-o", a.user)
	case folder.Entry.Kind == abi.Absent:
		prepare = &abi.Mkdir{Path: folder.Path}
	case a.manageDir && (a.follow || folder.Entry.Kind != abi.Symlink):
		prepare = &abi.Change{Path: folder.Path, Follow: a.follow, Attrs: owner.owns(0o700)}
	case a.manageDir && realFolder.Entry.UID == owner.number(idColumn): // the link leads to a folder of the user's own
		script := tool.Script(`cd -P -- "$1" && [ -n "$(find . -prune -user "$2")" ] && chown "$2:$3" . && chmod 700 .`,
			folder.Path, owner.at(idColumn), owner.at(gidColumn))
		prepare = files.Scripted(script, folder.Path, owner.keptPrivate, "install", "-d", "-m", "700", "-o", a.user)
	}
	if prepare != nil {
		if err := files.Apply(h, prepare); err != nil {
			return err
		}
	}
	editor := files.Editor{NoFollow: !a.follow, Attrs: files.Attrs{Mode: "0600", Owner: owner.at(idColumn), Group: owner.at(gidColumn)}}
	_, err := editor.Edit(h, r, path, func(old files.Text) (files.Text, error) { return a.plan(old, keys), nil })
	return err
}
