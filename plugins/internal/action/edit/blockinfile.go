package edit

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

type blockInFile struct {
	textFile
	state, block, after             string
	before                          sdk.Optional[string]
	marker, markerBegin, markerEnd  string
	create, blankBefore, blankAfter bool
}

func (b *blockInFile) Declare(s *sdk.Spec) {
	s.Doc("Keeps a block of lines in a file, between two marker lines.")
	b.declare(s)
	s.String(&b.state, "state", "Whether the block must be there.").Default("present").Choices("absent", "present")
	s.String(&b.block, "block", "The lines. If it is empty, the block is removed.").Aliases("content")
	s.String(&b.marker, "marker", "The marker line, in which {mark} stands for marker_begin or marker_end.").Default("# {mark} ANSIBLE MANAGED BLOCK")
	s.String(&b.markerBegin, "marker_begin", "{mark} in the opening line.").Default("BEGIN")
	s.String(&b.markerEnd, "marker_end", "{mark} in the closing line.").Default("END")
	s.String(&b.after, "insertafter", "A new block goes after the last line that matches this pattern, or else at the end (EOF). With (?m), the first match in the whole text counts.")
	sdk.Opt(s.String, &b.before, "insertbefore", "Like insertafter, but before the line. BOF names the file's start.")
	s.Bool(&b.create, "create", "Make the file, and its directories, if it is missing.")
	s.Bool(&b.blankBefore, "prepend_newline", "Keep a blank line before the block, unless it starts the file.")
	s.Bool(&b.blankAfter, "append_newline", "Keep a blank line after the block, unless it ends the file.")
	s.Exclusive("insertbefore", "insertafter")
	s.Returns("backup_file", "The old file's copy, if one was made.")
}

func (b *blockInFile) Run(h *sdk.Host, r *sdk.Result) error {
	b.Parents, b.keepsEnds = &files.Attrs{}, true
	done, err := b.edit(h, r, b.rewrite)
	if err == nil && !r.Changed && !(files.Node{Entry: done.Entry}).Exists() {
		r.Set("msg", "File "+b.path+" not present")
	} else if err == nil {
		r.Set("diff", b.diffs(h, done))
	}
	if done.Backup != "" {
		r.Set("backup_file", done.Backup)
	}
	return err
}

func (b *blockInFile) rewrite(old files.Text) (text, msg string, err error) {
	present := b.state == "present"
	switch {
	case !old.Exists && !b.create:
		return "", "", b.missing("Path", createRemedy)
	case !old.Exists && !present:
		return "", "", nil
	}
	opening := strings.ReplaceAll(b.marker, "{mark}", b.markerBegin) + "\n"
	closing := strings.ReplaceAll(b.marker, "{mark}", b.markerEnd) + "\n"
	from, to, err := b.place(old.Data, opening, closing)
	if err != nil {
		return "", "", err
	}
	head, tail := old.Data[:from], old.Data[to:]
	above, block, below := missingEnd(head), "", ""
	if present && b.blankBefore && head != "" && !endsBlank(head) {
		above += "\n"
	}
	if present && b.blankAfter && tail != "" && tail[0] != '\n' {
		below = "\n"
	}
	if msg = "Block removed"; present && b.block != "" {
		block, msg = opening+terminated(b.block)+closing, "Block inserted"
	}
	switch middle := above + block + below; {
	case !old.Exists:
		return middle, "File created", nil
	case middle == old.Data[from:to]:
		return old.Data, "", nil
	default:
		return head + middle + tail, msg, nil
	}
}

// endsBlank reports whether the last line of text is only a newline.
func endsBlank(text string) bool {
	rest, ended := strings.CutSuffix(text, "\n")
	return ended && (rest == "" || slices.ContainsFunc(lineEnds, func(end string) bool { return end != "\r" && strings.HasSuffix(rest, end) }))
}

// place returns the offsets of the block with its markers, or else twice where a new one goes.
func (b *blockInFile) place(text, opening, closing string) (from, to int, err error) {
	last := func(marker string) *span {
		found, _ := scanner{splitLines, where(func(line string) bool { return line == marker })}.find(text, false)
		return found
	}
	if begin := last(opening); begin != nil {
		if end := last(closing); end != nil {
			return min(begin.from, end.from), max(begin.to, end.to), nil
		}
	}
	from, err = b.position(text)
	return from, from, err
}

// position returns the offset at which a new block goes.
func (b *blockInFile) position(text string) (int, error) {
	anchor := b.after + b.before.Value
	switch {
	case b.before.Value == "BOF":
		return 0, nil
	case anchor == "" && !b.before.Set || b.after == "EOF":
		return len(text), nil
	case isMultiline(anchor):
		return b.positionInWhole(text, anchor)
	}
	switch line, err := (scanner{splitLines, searching(anchor, "")}).find(text, false); {
	case line == nil:
		return len(text), err
	case b.after != "":
		return line.to, nil
	default:
		return line.from, nil
	}
}

// positionInWhole numbers the line of a match by newlines alone, as Ansible does.
func (b *blockInFile) positionInWhole(text, anchor string) (int, error) {
	match, err := locate(anchor, text)
	if match == nil {
		return len(text), err
	}
	above, at := strings.Count(text[:match.Start], "\n"), 0
	if b.after != "" {
		above = strings.Count(text[:match.End], "\n") + 1
	}
	for range above {
		at += lineLength(text[at:])
	}
	return at, nil
}

// isMultiline reports whether the flags that open a pattern include m.
func isMultiline(pattern string) bool {
	for {
		rest, ok := strings.CutPrefix(pattern, "(?")
		flags, rest, _ := strings.Cut(rest, ")")
		if !ok || strings.Trim(flags, "aiLmsux") != "" {
			return false
		}
		if strings.Contains(flags, "m") {
			return true
		}
		pattern = rest
	}
}
