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
	size := len(data) + 32
	for _, c := range data {
		size += int(extra[c])
	}
	text.Grow(size)
	text.WriteString("{ true")
	// Where printf is a program, the kernel limits the length of its argument.
	for chunk := range slices.Chunk(data, 16<<10) {
		text.WriteString(" && printf '")
		for i, c := range chunk {
			if extra[c] == 0 && (i > 0 || c != '-') {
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

// extra is how much longer each byte is in printf's format. In the C locale a high
// byte can stand for itself, as it does in a file's name. The exceptions are those
// that ash and zsh use as marks of their own, and the one that looks like EOF.
var extra = func() (extra [256]byte) {
	for c := range extra {
		plain := c >= ' ' && c <= '~' || c == '\n' || c == '\t' || c > 0xa2 && c < 0xff
		if !plain || c == '\'' || c == '\\' || c == '%' {
			extra[c] = 3
		}
	}
	return extra
}()
