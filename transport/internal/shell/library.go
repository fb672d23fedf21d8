package shell

import (
	"embed"
	"strings"
	"sync"
)

//go:embed lib/*.sh
var sources embed.FS

// A Library is a set of files of shell functions. Each is sent to a shell with
// the first request that needs it.
type Library uint16

// The files in lib, which describe their functions.
const (
	core Library = 1 << iota
	pipes
	fresh
	Hash
	Hint
	Describe
	Read
	Exec
	Change
	Write
	Job
	Kill
	Supervise
	Server
)

var texts = sync.OnceValue(func() (texts []string) {
	for _, name := range strings.Fields("core pipes fresh hash hint describe read exec change write job kill supervise server") {
		source, _ := sources.ReadFile("lib/" + name + ".sh") // embedded, so present
		var text strings.Builder
		// Bash reads a pipe one byte at a time, so every byte counts.
		for line := range strings.Lines(string(source)) {
			if line = strings.TrimLeft(line, "\t"); line[0] != '#' && line[0] != '\n' {
				text.WriteString(line)
			}
		}
		texts = append(texts, text.String())
	}
	return texts
})

// Text returns the library's definitions.
func (l Library) Text() string {
	var files []string
	for i, file := range texts() {
		if l&(1<<i) != 0 {
			files = append(files, file)
		}
	}
	return strings.Join(files, "")
}
