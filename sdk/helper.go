package sdk

import (
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/internal/port"
)

// Help runs one of the host's pure helpers, such as [abi.Search] or [abi.Parse],
// and returns its Err.
func Help(op abi.Op) error {
	buf, err := abi.Append(scratch[:0], 0, 0, op)
	if err != nil {
		return err
	}
	reply, _, err := abi.Next(port.Helper(buf))
	must(err)
	must(reply.ReadReply(op))
	keep(buf)
	return op.Result().Err
}

// SHA1 returns data's digest in hexadecimal, as [abi.Unchanged] wants it.
func SHA1(data string) string {
	op := abi.Hash{Algorithm: "sha1", Data: data}
	must(Help(&op))
	return op.Hex
}

// Search returns the first match of a Python pattern in each of texts that has
// one. Pass many texts at once: the call costs more than the search.
func Search(pattern string, texts ...string) ([]abi.Match, error) {
	op := abi.Search{Pattern: pattern, Texts: texts}
	err := Help(&op)
	return op.Matches, err
}

// ParseJSON returns the value of a JSON document.
func ParseJSON(text string) (any, error) {
	op := abi.Parse{Format: abi.JSON, Text: text}
	err := Help(&op)
	return op.Value, err
}

// FormatJSON returns v as JSON, on one line.
func FormatJSON(v any) (string, error) {
	op := abi.Format{Format: abi.JSON, Value: v}
	err := Help(&op)
	return op.Text, err
}

// Split cuts a command line into words, as a shell would without expanding it.
func Split(line string) ([]string, error) {
	op := abi.Split{Text: line}
	err := Help(&op)
	return op.Words, err
}

// Quote returns words as a command line in which a shell will find them again.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			word = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_@%+=:,./-", r)
}
