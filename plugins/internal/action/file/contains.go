package file

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file is find's contains, whose memory grows with neither the tree nor a file.

const (
	pieceBytes = 1 << 20  // about what one round trip reads
	heldBytes  = 32 << 20 // the longest text that is searched as one
	mostFiles  = 500_000  // that one task reads
)

// An unsearchable is why one file is passed over. Any other error ends the search.
type unsearchable string

func (u unsearchable) Error() string { return string(u) }

// containing keeps the files whose text matches.
func (f *filter) containing(h *sdk.Host, candidates []abi.Entry, skip func(file, reason string)) (matches []abi.Entry, err error) {
	candidates = slices.DeleteFunc(candidates, func(e abi.Entry) bool { return e.Access&4 == 0 })
	if f.searched += len(candidates); f.searched > mostFiles {
		return nil, sdk.Errorf("contains would read more than %d files, which is the limit", mostFiles).Fix("narrow the search with patterns, age or size")
	}
	var reads []abi.Op // made ahead, for the next candidates
	for i, e := range candidates {
		var found bool
		if f.inPieces(e) {
			found, err = f.scan(h, e.Path)
		} else {
			if len(reads) == 0 {
				reads = f.readAhead(h, candidates[i:])
			}
			found, err = f.wholeHolds(reads[0].(*abi.Read))
			reads = reads[1:]
		}
		switch reason, passedOver := err.(unsearchable); { //nolint:errorlint // nothing wraps it, and errors.As links reflect
		case passedOver:
			skip(e.Path, string(reason))
		case err != nil:
			return nil, err
		case found:
			matches = append(matches, e)
		}
	}
	return matches, nil
}

// inPieces reports whether a file is large, and can be cut at any newline byte.
func (f *filter) inPieces(e abi.Entry) bool {
	if e.Size <= pieceBytes || f.wholeFile {
		return false
	}
	newline := abi.Recode{Data: "\n", From: f.encoding}
	return f.encoding == "" || sdk.Help(&newline) == nil && newline.Recoded == "\n"
}

// readAhead reads the first file, and the next that fit in the same round trip.
func (f *filter) readAhead(h *sdk.Host, candidates []abi.Entry) (reads []abi.Op) {
	size := 0
	for _, e := range candidates {
		if size > pieceBytes || f.inPieces(e) {
			break
		}
		size, reads = size+e.Size, append(reads, &abi.Read{Path: e.Path, Limit: heldBytes})
	}
	_ = h.Do(reads...) // each read has its own outcome
	return reads
}

func (f *filter) wholeHolds(read *abi.Read) (bool, error) {
	switch {
	case errors.Is(read.Err, abi.ErrTooLarge):
		return false, sdk.Errorf("%s has more than %d MiB, which is the most that contains searches as one text", read.Path, heldBytes>>20).
			Fix("leave it out with size or excludes, or search line by line")
	case errors.Is(read.Err, abi.ErrNotFound), errors.Is(read.Err, abi.ErrPermission):
		return false, unsearchable(read.Err.Error())
	case read.Err != nil:
		return false, read.Err
	}
	return f.holds(read.Path, read.Data)
}

// scan searches the lines of a large file, and reads no further than a match.
func (f *filter) scan(h *sdk.Host, path string) (bool, error) {
	var begun []string // the pieces of a line that has not ended yet
	for n := 0; len(begun)*pieceBytes <= heldBytes; n++ {
		dd := abi.Exec{Utility: true, Scratch: true, Argv: []string{"dd", "if=" + path, "bs=" + strconv.Itoa(pieceBytes), "skip=" + strconv.Itoa(n), "count=1"}}
		if err := files.Do(h, &dd); err != nil {
			return false, err
		}
		piece := dd.Stdout
		if len(piece) < pieceBytes {
			return f.holds(path, strings.Join(append(begun, piece), ""))
		}
		// A final \r may be half of a line's end.
		end := 1 + max(strings.LastIndexByte(piece, '\n'), strings.LastIndexByte(piece[:len(piece)-1], '\r'))
		if end > 0 {
			if found, err := f.holds(path, strings.Join(append(begun, piece[:end]), "")); found || err != nil {
				return found, err
			}
			begun = nil
		}
		begun = append(begun, piece[end:])
	}
	return false, sdk.Errorf("%s has a line of more than %d MiB, which is the most that contains searches", path, heldBytes>>20).
		Fix("leave it out with size or excludes")
}

// holds searches data, which is all of the file at path or some of its lines.
func (f *filter) holds(path, data string) (bool, error) {
	text, err := f.decode(path, data)
	if err != nil {
		return false, err
	}
	search := abi.Search{Pattern: f.contains.Value, Texts: []string{files.PlainNewlines(text)}, Anchored: !f.wholeFile}
	if !f.wholeFile {
		search.Texts = slices.Collect(strings.Lines(search.Texts[0]))
	}
	err = sdk.Help(&search)
	return len(search.Matches) > 0, err
}

func (f *filter) decode(path, data string) (string, error) {
	recode := abi.Recode{Data: data, From: f.encoding}
	switch {
	case f.encoding == "":
		return strings.ToValidUTF8(data, "\ufffd"), nil
	case sdk.Help(&abi.Recode{From: f.encoding}) != nil:
		return "", unsearchable("unknown encoding: " + f.encoding)
	case sdk.Help(&recode) != nil || !utf8.ValidString(recode.Recoded):
		return "", unsearchable("Failed to read the file " + path + " due to an encoding error. current encoding: " + f.encoding)
	}
	return recode.Recoded, nil
}
