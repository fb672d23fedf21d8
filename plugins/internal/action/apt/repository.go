package apt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const sourcesFolder = "/etc/apt/sources.list.d"

type repository struct {
	updater
	repo, state, filename, codename, mode string
	update, validateCerts                 bool
}

func (a *repository) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a line of apt's sources. If the lists then cannot be refreshed, the change is undone. " +
		"Fetching a PPA's key from Launchpad is untried.")
	s.CheckMode()
	s.String(&a.repo, "repo", "The line, beginning with deb or deb-src; or ppa:owner/name.").Required()
	s.String(&a.state, "state", "Whether the line should be there.").Choices("absent", "present").Default("present")
	s.String(&a.filename, "filename", "The file for a new line, without .list. By default it is named after the address.")
	s.Mode(&a.mode, "mode", "The permissions of the file that the line is added to.")
	s.String(&a.codename, "codename", "The release that a PPA is for, if not the target's own.")
	s.Bool(&a.update, "update_cache", "Refresh the package lists after a change.").Aliases("update-cache").Default(true)
	a.declareRetries(s)
	s.Bool(&a.validateCerts, "validate_certs", "Check certificates when fetching a PPA's key.").Default(true)
	s.Bool(new(bool), "install_python_apt", "The action needs no library on the target, so neither value installs one.")
	s.Returns("repo", "The line as given.")
	s.Returns("sources_added", "The files that were made.")
	s.Returns("sources_removed", "The files that were deleted, having become empty.")
}

// listSources prints the release's name, then each line of the sources after its file's.
const listSources = `(. /etc/os-release; echo "${UBUNTU_CODENAME:-$VERSION_CODENAME}")
for file in /etc/apt/sources.list ` + sourcesFolder + `/*.list; do [ -f "$file" ] && set -- "$@" "$file"; done
grep -aHZ deb /dev/null "$@"; [ $? -le 1 ]`

func (a *repository) Run(h *sdk.Host, r *sdk.Result) error {
	output, err := tool.Output(h, "cannot read apt's sources", tool.QueryScript(listSources))
	if err != nil {
		return err
	}
	codename, listing, _ := strings.Cut(output, "\n")
	want, newFile, err := a.wanted(cmp.Or(a.codename, codename))
	if err != nil {
		return err
	}
	r.Set("repo", a.repo)
	r.Set("state", a.state)
	paths := planSources(listing, want, a.state == "present", newFile)
	if owner, name, ok := ppa(a.repo); ok && a.state == "present" && len(paths) > 0 && !h.Check { // check mode does not ask Launchpad
		if err := a.trust(h, owner, name); err != nil {
			return err
		}
	}
	added, removed, undo := []string{}, []string{}, []abi.Op{}
	for _, path := range paths {
		var old, text files.Text
		editor := files.Editor{Parents: &files.Attrs{}, OnLink: true}
		if a.state == "present" && !listed(listing, want) {
			editor.Mode = a.mode
		}
		before := abi.Stat{Path: path, Follow: true}
		if err := h.Do(&before); err != nil {
			return err
		}
		if _, err := editor.Edit(h, r, path, func(found files.Text) (files.Text, error) {
			old, text = found, editSources(found.Data, want, a.state == "present")
			return text, nil
		}); err != nil {
			return err
		}
		added, removed = append(added, tool.Flag(old.Data == "", path)...), append(removed, tool.Flag(!text.Exists, path)...)
		if old.Exists {
			undo = append(undo, &abi.Write{Path: path, Content: abi.Content{Data: old.Data}, Attrs: abi.Attrs{Mode: &before.Entry.Mode}})
		} else {
			undo = append(undo, &abi.Remove{Path: path})
		}
	}
	r.Set("sources_added", added)
	r.Set("sources_removed", removed)
	if !r.Changed || !a.update {
		return nil
	}
	a.lockTimeout = 60
	if _, err = a.updateLists(h); err != nil {
		if failure := h.Apply(nil, undo...); failure != nil {
			return sdk.Errorf("%w; and the change could not be undone: %s", err, failure.Error())
		}
		r.Changed = false
	}
	return err
}

// wanted returns the source that the task means, and the file for it if it is new.
func (a *repository) wanted(codename string) (want source, path string, err error) {
	line, name := strings.TrimSpace(a.repo), ""
	if owner, archive, ok := ppa(line); ok {
		name = line + "_" + codename
		line = "deb https://ppa.launchpadcontent.net/" + owner + "/" + archive + "/ubuntu " + codename + " main"
	}
	want = parseSource(line)
	want.comment = ""
	if len(strings.Fields(want.text)) < 3 || want.disabled {
		return want, "", sdk.Errorf("Invalid repository string: %s", a.repo).Fix("give one line, such as deb https://example.org/debian stable main")
	}
	name = cmp.Or(a.filename, fileName(cmp.Or(name, want.text))) + ".list"
	if strings.Contains(name, "/") {
		return want, name, nil
	}
	return want, sourcesFolder + "/" + name, nil
}

// fileName names a file after a source's address, leaving out any password.
func fileName(line string) string {
	if _, rest, ok := strings.Cut(line, "]"); ok {
		line = rest
	}
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "deb" || word == "deb-src" })
	address := append(words, "")[0]
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		address = scheme[:strings.LastIndexAny(scheme, "+-.")+1] + rest
	}
	address = address[strings.IndexByte(address, '@')+1:]
	return strings.Join(strings.FieldsFunc(address, func(r rune) bool {
		return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}), "_")
}

// A source is one line of a list. Any other line has no text.
type source struct {
	text, comment string
	disabled      bool
}

func parseSource(line string) source {
	var s source
	line, s.disabled = strings.CutPrefix(strings.TrimSpace(line), "#")
	line, s.comment, _ = strings.Cut(line, "#")
	if words := strings.Fields(line); len(words) > 0 && (words[0] == "deb" || words[0] == "deb-src") {
		s.text = strings.Join(words, " ")
	}
	return s
}

func (s source) String() string {
	if comment := strings.TrimSpace(s.comment); comment != "" {
		return s.text + " # " + comment + "\n"
	}
	return s.text + "\n"
}

// listed reports whether some file has the source, if only as a comment.
func listed(listing string, want source) bool {
	return slices.ContainsFunc(tool.Lines(listing), func(entry string) bool {
		_, line, _ := strings.Cut(entry, "\x00")
		return parseSource(line).text == want.text
	})
}

// planSources returns the files to edit. Listing has lines of path, NUL and text.
func planSources(listing string, want source, present bool, newFile string) (paths []string) {
	for _, entry := range tool.Lines(listing) {
		path, line, _ := strings.Cut(entry, "\x00")
		if s := parseSource(line); s.text == want.text {
			if present && !s.disabled {
				return nil
			} else if present || !s.disabled {
				paths = append(paths, path)
			}
		}
	}
	if present {
		return append(paths, newFile)[:1]
	}
	return slices.Compact(paths)
}

// editSources enables, adds or removes a source in one file's text.
func editSources(text string, want source, present bool) files.Text {
	var edited strings.Builder
	found := false
	for line := range strings.Lines(text) {
		switch s := parseSource(line); {
		case s.text != want.text || present && found || !present && s.disabled:
			edited.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		case present:
			found = true
			edited.WriteString(s.String())
		}
	}
	if present && !found {
		edited.WriteString(want.String())
	}
	return files.Text{Data: edited.String(), Exists: edited.Len() > 0}
}

func ppa(repo string) (owner, name string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(repo), "ppa:")
	owner, name, _ = strings.Cut(rest, "/")
	return owner, cmp.Or(name, "ppa"), ok
}

// trust installs the key that signs a PPA.
func (a *repository) trust(h *sdk.Host, owner, name string) error {
	address := "https://api.launchpad.net/1.0/~" + owner + "/+archive/" + name + "?ws.op=getSigningKeyData"
	answer, err := web.Download(h, address, "", a.validateCerts)
	if err != nil {
		return err
	}
	document, _ := sdk.ParseJSON(answer)
	armoured, _ := document.(string)
	if !strings.HasPrefix(armoured, armour) {
		return sdk.Errorf("Launchpad has no signing key for %s", a.repo)
	}
	path := "/etc/apt/trusted.gpg.d/" + fileName(a.repo) + ".asc"
	return h.Apply(nil, &abi.Write{Path: path, Content: abi.Content{Data: armoured}, Attrs: abi.Attrs{Mode: new(0o644)}})
}
