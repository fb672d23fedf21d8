// Manpages writes a manual page for each of drover's commands, and the shells'
// completions, as DIR/man and DIR/completions. It is a program of its own so that
// drover need not carry a Markdown converter.
//
// Usage: manpages DIR
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/drover-run/drover/runtime/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o755),
		os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Source: "drover", Manual: "drover manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "drover.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_drover")),
		root.GenFishCompletionFile(filepath.Join(completions, "drover.fish"), true),
	)
}
