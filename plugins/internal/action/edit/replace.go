package edit

import (
	"slices"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type replace struct {
	textFile
	pattern, template, after, before string
}

func (p *replace) Declare(s *sdk.Spec) {
	s.Doc("Replaces every match of a pattern in a file. An edit turns the file's line ends into newlines.")
	p.declare(s)
	s.String(&p.pattern, "regexp", "A Python pattern, in which ^ and $ match at every line.").Required()
	s.String(&p.template, "replace", `What each match becomes. It may use \1 and \g<name>.`)
	s.String(&p.after, "after", "Replace only after the first match of this pattern, in which a dot matches a newline too.")
	s.String(&p.before, "before", "Replace only before a match of this pattern: the last, or with after, the next.")
	s.Returns("backup_file", "The old file's copy, if one was made.")
}

func (p *replace) Run(h *sdk.Host, r *sdk.Result) error {
	attrs, inRange := p.Attrs, true
	done, err := p.edit(h, r, func(old files.Text) (text, msg string, err error) {
		if !old.Exists {
			return "", "", p.missing("Path", "make the file first")
		}
		text = old.Data
		from, to, err := p.section(text)
		if p.Attrs, inRange = attrs, from >= 0; !inRange {
			p.Attrs = files.Attrs{} // then nothing at all is done
			return "", "", err
		}
		op := abi.Replace{Pattern: "(?m)" + p.pattern, Template: p.template, Text: text[from:to]}
		if err := sdk.Help(&op); err != nil {
			return "", "", sdk.Errorf("Unable to process replace due to error: %v", err)
		}
		if op.Replaced == op.Text {
			return "", "", nil
		}
		return text[:from] + op.Replaced + text[to:], sdk.Sprintf("%d replacements made", op.Count), nil
	})
	if err != nil {
		return err
	}
	r.Set("rc", 0)
	if r.Dict = slices.DeleteFunc(r.Dict, func(p abi.Pair) bool { return p.Key == "diff" }); h.Diff && done.Content {
		r.Set("diff", p.textDiff(p.path))
	}
	if !inRange {
		r.Set("msg", "Pattern for before/after params did not match the given file: "+p.after+p.middle()+p.before)
	}
	if done.Backup != "" {
		r.Set("backup_file", done.Backup)
	}
	return nil
}

func (p *replace) middle() string {
	if p.after != "" && p.before != "" {
		return "(?P<subsection>.*?)"
	}
	return "(?P<subsection>.*)"
}

// section returns the part of text that after and before leave; from is -1 if
// they do not match.
func (p *replace) section(text string) (from, to int, err error) {
	if p.after == "" && p.before == "" {
		return 0, len(text), nil
	}
	opening := p.after
	if opening == "" {
		opening = `\A` // or a text without a match would be tried from every place
	}
	match, err := locate("(?s)"+opening+p.middle()+"(?:"+p.before+")", text)
	if match == nil {
		return -1, 0, err
	}
	section, ok := match.Named.At("subsection").([]any)
	if !ok {
		return -1, 0, sdk.Errorf("after has a | outside any group: %s", p.after).Fix("write it as (?:a|b)")
	}
	from, _ = section[0].(int)
	to, _ = section[1].(int)
	return from, to, nil
}
