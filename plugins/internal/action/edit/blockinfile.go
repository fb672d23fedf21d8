package edit

import (
	"slices"
	"strings"
	"unicode/utf8"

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
	all := splitLines(old.Data)
	from, to := lastIndex(all, opening), lastIndex(all, closing)
	if from >= 0 && to >= 0 {
		from, to = min(from, to), max(from, to)+1
	} else {
		if from, err = b.position(old.Data, all); err != nil {
			return "", "", err
		}
		to = from
	}
	head, tail, block := strings.Join(all[:from], ""), strings.Join(all[to:], ""), ""
	if head != "" {
		head = terminated(head)
	}
	if present && b.blankBefore && head != "" && terminated(all[from-1]) != "\n" {
		head += "\n"
	}
	if present && b.blankAfter && tail != "" && all[to] != "\n" {
		tail = "\n" + tail
	}
	if msg = "Block removed"; present && b.block != "" {
		block, msg = opening+terminated(b.block)+closing, "Block inserted"
	}
	switch text = head + block + tail; {
	case !old.Exists:
		msg = "File created"
	case text == old.Data:
		msg = ""
	}
	return text, msg, nil
}

// splitLines is lines with all the line ends of Python's splitlines, such as a form feed.
func splitLines(text string) (all []string) {
	const others = "\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"
	for line := range strings.Lines(text) {
		for {
			i := strings.IndexAny(line, others)
			_, size := utf8.DecodeRuneInString(line[max(i, 0):])
			if i < 0 || i+size == len(line) || line[i:] == "\r\n" {
				break
			}
			all, line = append(all, line[:i+size]), line[i+size:]
		}
		all = append(all, line)
	}
	return all
}

func lastIndex(lines []string, want string) int {
	for i, line := range slices.Backward(lines) {
		if line == want {
			return i
		}
	}
	return -1
}

// position returns the index of the line before which a new block goes.
func (b *blockInFile) position(text string, lines []string) (int, error) {
	anchor := b.after + b.before.Value
	switch {
	case b.before.Value == "BOF":
		return 0, nil
	case anchor == "" && !b.before.Set || b.after == "EOF":
		return len(lines), nil
	}
	whole, texts := isMultiline(anchor), lines
	if whole {
		texts = []string{text}
	}
	matches, err := sdk.Search(anchor, texts...)
	if len(matches) == 0 {
		return len(lines), err
	}
	switch last := matches[len(matches)-1]; {
	case whole && b.after != "":
		return min(strings.Count(text[:last.End], "\n")+1, len(lines)), nil
	case whole:
		return strings.Count(text[:last.Start], "\n"), nil
	case b.after != "":
		return last.Index + 1, nil
	default:
		return last.Index, nil
	}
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
