package apt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const (
	keyFolder = "/etc/apt/keyrings"
	armour    = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
)

type deb822 struct {
	name, state, mode string
	signedBy          sdk.Optional[string]
	fields            []sourceField
}

// A sourceField is an argument that becomes a line of the file.
type sourceField struct{ argument, text string }

func (a *deb822) Declare(s *sdk.Spec) {
	s.Doc("Writes or removes a file of apt's sources in the deb822 format, and the key that it downloaded for it.")
	s.CheckMode()
	s.String(&a.name, "name", "The repository's name, after which its files are named.").Required()
	s.String(&a.state, "state", "Whether the file should be there.").Choices("absent", "present").Default("present")
	s.Mode(&a.mode, "mode", "The file's permissions.").Default("0644")
	sdk.Opt(s.String, &a.signedBy, "signed_by", "The key: its URL, a keyring's path on the target, fingerprints, or the armoured key itself.")
	list := func(name, doc string) sdk.Arg {
		var words []string
		arg := s.Strings(&words, name, doc)
		a.set(words != nil, name, strings.Join(words, " "))
		return arg
	}
	list("types", "Whether it is for binaries, sources or both.").Choices("deb", "deb-src").Default([]string{"deb"})
	list("uris", "The addresses of the archive.")
	list("suites", "The releases, or a path that ends in a slash.")
	list("components", "The sections of each release, such as main.")
	list("architectures", "The architectures to fetch lists for.")
	list("languages", "The languages to fetch descriptions in.")
	list("include", "The only packages to take from it.")
	list("exclude", "The packages not to take from it.")
	list("targets", "The kinds of list to fetch.")
	for _, flag := range [][2]string{
		{"enabled", "Whether apt uses the source."},
		{"trusted", "Use the source without checking signatures."},
		{"allow_insecure", "Accept it unsigned."},
		{"allow_weak", "Accept a signature with a weak digest."},
		{"allow_downgrade_to_insecure", "Accept it unsigned although it was signed before."},
		{"by_hash", "Fetch lists by their digests."},
		{"check_date", "Refuse a release that is dated in the future."},
		{"check_valid_until", "Refuse a release that has expired."},
		{"pdiffs", "Update lists by their differences."},
	} {
		var on sdk.Optional[bool]
		sdk.Opt(s.Bool, &on, flag[0], flag[1])
		a.set(on.Set, flag[0], yesNo(on.Value))
	}
	var future sdk.Optional[int]
	sdk.Opt(s.Int, &future, "date_max_future", "How many seconds ahead a release may be dated.")
	a.set(future.Set, "date_max_future", strconv.Itoa(future.Value))
	var inRelease sdk.Optional[string]
	sdk.Opt(s.String, &inRelease, "inrelease_path", "Where the InRelease file is, from its usual place.")
	a.set(inRelease.Set, "inrelease_path", inRelease.Value)
	s.Bool(new(bool), "install_python_debian", "The action needs no library on the target, so neither value installs one.")
	s.Returns("repo", "The file's text.")
	s.Returns("dest", "Its path.")
	s.Returns("key_filename", "The path of the key, if it is a file.")
}

func (a *deb822) set(given bool, argument, text string) {
	if given {
		a.fields = append(a.fields, sourceField{argument, fold(text)})
	}
}

func (a *deb822) Run(h *sdk.Host, r *sdk.Result) error {
	stem := slug(a.name)
	if stem == "" {
		return sdk.Errorf("the name %q makes no file name", a.name).Fix("put a letter or digit in it")
	}
	path := sourcesFolder + "/" + stem + ".sources"
	r.Set("repo", nil)
	r.Set("dest", path)
	r.Set("key_filename", nil)
	keyStem := keyFolder + "/" + stem
	if a.state == "absent" {
		r.Set("key_filename", keyStem+".gpg")
		return removeFiles(h, r, path, keyStem+".asc", keyStem+".gpg")
	}
	if err := a.placeKey(h, r, keyStem); err != nil {
		return err
	}
	text := a.stanza()
	r.Set("repo", text)
	done, err := put(h, r, path, a.mode, text)
	files.Describe(r, done.Entry)
	return err
}

// removeFiles removes those of paths that exist. The result describes the first, if it stays.
func removeFiles(h *sdk.Host, r *sdk.Result, paths ...string) error {
	var looks, removals []abi.Op
	for _, path := range paths {
		looks = append(looks, &abi.Stat{Path: path})
	}
	if err := h.Do(looks...); err != nil {
		return err
	}
	for i, look := range looks {
		if look.(*abi.Stat).Entry.Kind != abi.Absent {
			removals = append(removals, &abi.Remove{Path: paths[i]})
		}
	}
	if h.Check || len(removals) == 0 {
		files.Describe(r, looks[0].(*abi.Stat).Entry)
	}
	return h.Apply(r, removals...)
}

// placeKey downloads a key that is given by its URL, and puts its path in signedBy.
func (a *deb822) placeKey(h *sdk.Host, r *sdk.Result, stem string) error {
	source := a.signedBy.Value
	if strings.HasPrefix(source, "/") {
		look := abi.Stat{Path: source, Follow: true}
		if h.Do(&look) == nil && look.Entry.Kind == abi.File {
			r.Set("key_filename", source)
		}
	}
	if scheme, _, ok := strings.Cut(source, "://"); !ok || strings.ContainsAny(scheme, " \n/") {
		return nil
	}
	key, err := web.Download(h, strings.TrimSpace(source), "", true)
	if err != nil {
		return err
	} else if key == "" {
		return sdk.Errorf("the key at %s is empty", web.Public(source)).Fix("check signed_by")
	}
	if a.signedBy.Value = stem + ".gpg"; strings.Contains(key, armour) {
		a.signedBy.Value = stem + ".asc"
	}
	r.Set("key_filename", a.signedBy.Value)
	_, err = put(h, r, a.signedBy.Value, "0644", key)
	return err
}

func put(h *sdk.Host, r *sdk.Result, path, mode, text string) (files.Edited, error) {
	editor := files.Editor{Attrs: files.Attrs{Mode: mode}, NoFollow: true, Parents: &files.Attrs{Mode: "0755"}}
	return editor.Edit(h, r, path, func(files.Text) (files.Text, error) { return files.Text{Data: text, Exists: true}, nil })
}

// stanza returns the file's text, with the fields in the order of their arguments' names.
func (a *deb822) stanza() string {
	a.set(true, "name", a.name)
	a.set(a.signedBy.Set, "signed_by", a.signedBy.Value)
	slices.SortFunc(a.fields, func(x, y sourceField) int { return cmp.Compare(x.argument, y.argument) })
	var text strings.Builder
	for _, f := range a.fields {
		words := strings.Split(f.argument, "_")
		for i, word := range words {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		name := cmp.Or(map[string]string{"name": "X-Repolib-Name", "uris": "URIs"}[f.argument], strings.Join(words, "-"))
		if text.WriteString(name + ":"); f.text != "" && f.text[0] != '\n' {
			text.WriteByte(' ')
		}
		text.WriteString(f.text + "\n")
	}
	return text.String()
}

// fold writes text of several lines as a field's continuation lines.
func fold(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var folded strings.Builder
	for line := range strings.SplitSeq(strings.TrimSpace(files.PlainNewlines(text)), "\n") {
		folded.WriteString("\n    " + cmp.Or(strings.TrimSpace(line), "."))
	}
	return folded.String()
}

// slug keeps a name's letters, digits and hyphens, with a hyphen for each gap.
func slug(name string) string {
	var kept []byte
	gap := false
	for _, c := range []byte(strings.ToLower(name)) {
		wasGap := gap
		if gap = strings.IndexByte("_ \t\n", c) >= 0; gap && !wasGap {
			c = '-'
		}
		if c == '-' || 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
			kept = append(kept, c)
		}
	}
	return string(kept)
}
