package helper

import (
	"context"
	"errors"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	register(func(_ context.Context, op *abi.Split) (err error) {
		op.Words, err = Words(op.Text)
		return err
	})
}

// Words is Python's shlex.split. Unlike a shell's, its double quotes let a
// backslash escape only a quote or another backslash.
func Words(line string) (words []string, err error) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'':
			if i++; i == len(line) {
				return nil, errors.New("the command line ends in a backslash")
			}
			if quote != 0 && line[i] != '"' && line[i] != '\\' {
				word = append(word, c)
			}
			word, inWord = append(word, line[i]), true
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || strings.IndexByte(" \t\r\n", c) < 0:
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), word[:0], false
		}
	}
	if quote != 0 {
		return nil, errors.New("the command line has no closing quotation")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}
