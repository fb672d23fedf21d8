package shell

import (
	"slices"
	"strings"
)

// Quote makes text one word, whatever it holds. No word can hold a NUL.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Join quotes each word, and puts spaces between them.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Print returns a command that prints data, and fails if it can't.
func Print(data []byte) string {
	var text strings.Builder
	text.Grow(len(data) + len(data)/8 + 32)
	text.WriteString("{ true")
	// Where printf is a program, the kernel limits the length of its argument.
	for chunk := range slices.Chunk(data, 16<<10) {
		text.WriteString(" && printf '")
		for i, c := range chunk {
			plain := c >= ' ' && c <= '~' && c != '\'' && c != '\\' && c != '%' && (i > 0 || c != '-')
			if plain || c == '\n' || c == '\t' {
				text.WriteByte(c)
			} else {
				text.Write([]byte{'\\', '0' + c>>6, '0' + c>>3&7, '0' + c&7})
			}
		}
		text.WriteByte('\'')
	}
	text.WriteString("; }")
	return text.String()
}
