// Package edit holds the actions that change a part of a text file: lineinfile,
// blockinfile, replace and ini_file. Each is a pure function from the old text
// to the new, which [files.Editor] applies.
package edit

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[lineInFile]("ansible.builtin.lineinfile"),
	sdk.Action[blockInFile]("ansible.builtin.blockinfile"),
	sdk.Action[replace]("ansible.builtin.replace"),
	sdk.Action[iniFile]("community.general.ini_file"),
}

// A textFile is the file that an action edits.
type textFile struct {
	files.Editor
	path, encoding string
	keepsEnds      bool   // the action sees CR and CRLF as they are
	was, now       string // the texts of the last edit, in diff mode
}

func (t *textFile) declare(s *sdk.Spec) {
	s.CheckMode()
	s.Path(&t.path, "path", "The file. Its text is edited through a link, but the attributes are then the link's own.").Required().Aliases("dest", "destfile", "name")
	s.String(&t.encoding, "encoding", "The file's encoding.").Default(defaultEncoding)
	t.Declare(s)
	t.OnLink = true
}

const defaultEncoding = "utf-8"

// A rewrite returns the new text, and a message that says what it did. Without a
// message, the file is left exactly as it is.
type rewrite func(old files.Text) (text, msg string, err error)

// edit applies change to the decoded file, and sets the result's msg.
func (t *textFile) edit(h *sdk.Host, r *sdk.Result, change rewrite) (files.Edited, error) {
	var msg string
	done, err := t.Edit(h, r, t.path, func(old files.Text) (files.Text, error) {
		text, err := t.recode(old.Data, t.encoding, "")
		if err != nil {
			return old, err
		}
		if !t.keepsEnds {
			text = files.PlainNewlines(text)
		}
		before := text
		if text, msg, err = change(files.Text{Data: text, Exists: old.Exists}); msg == "" {
			text = before
		}
		if h.Diff {
			t.was, t.now = before, text
		}
		if err != nil || msg == "" {
			return old, err
		}
		text, err = t.recode(text, "", t.encoding)
		return files.Text{Data: text, Exists: true}, err
	})
	switch {
	case errors.Is(err, files.ErrDirectory):
		r.Set("rc", 256)
	case errors.Is(err, errMissing):
		r.Set("rc", 257)
	case done.Attrs && msg != "":
		msg += " and " + attributesChanged
	case done.Attrs:
		msg = attributesChanged
	}
	r.Set("msg", msg)
	return done, err
}

// textDiff returns the last edit's difference. Outside diff mode both sides are empty.
func (t *textFile) textDiff(header string) abi.Dict {
	return abi.DictOf("before", t.was, "after", t.now, "before_header", header, "after_header", header)
}

// diffs returns the differences in the text and in the attributes. Of a file that
// is not there, as in check mode, there is only the first.
func (t *textFile) diffs(h *sdk.Host, done files.Edited) any {
	text, header := t.textDiff(t.path+" (content)"), t.path+" (file attributes)"
	if done.Entry.Kind == abi.Absent {
		return text
	}
	attrs := abi.DictOf("before_header", header, "after_header", header)
	if h.Diff && done.Change.Needed() {
		attrs = append(attrs, abi.DictOf("before", done.Change.Before, "after", done.Change.After)...)
	}
	return []abi.Dict{text, attrs}
}

const attributesChanged = "ownership, perms or SE linux context changed"

var errMissing = &abi.Error{Code: "missing"}

func (t *textFile) missing(noun, remedy string) error {
	return &abi.Error{Code: errMissing.Code, Message: noun + " " + t.path + " does not exist !", Remedy: remedy}
}

const createRemedy = `set "create: true", or make the file first`

func (t *textFile) recode(text, from, to string) (string, error) {
	if t.encoding != defaultEncoding {
		op := abi.Recode{Data: text, From: from, To: to}
		if err := sdk.Help(&op); err != nil {
			return "", sdk.Errorf("%s: %v", t.path, err)
		}
		return op.Recoded, nil
	}
	if !utf8.ValidString(text) {
		return "", sdk.Errorf("%s is not UTF-8 text", t.path).Fix(`name its encoding, as in "encoding: latin-1"`)
	}
	return text, nil
}

// lines splits text, keeping each line's end.
func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

func terminated(line string) string {
	if strings.HasSuffix(line, "\n") {
		return line
	}
	return line + "\n"
}

// missingEnd returns the newline that head lacks, if any, for a line to follow it.
func missingEnd(head string) string {
	if head == "" || strings.HasSuffix(head, "\n") {
		return ""
	}
	return "\n"
}
