// Manpages writes a manual page for each command of drover and drover-cluster, and the
// shells' completions, as DIR/man and DIR/completions. It is a program of its own so that
// they need not carry a Markdown converter.
//
// Usage: manpages DIR
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/drover-run/drover/cmd/drover-cluster/commands"
	"github.com/drover-run/drover/runtime/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages DIR")
	}
	// Some flags take their defaults from the environment, and a page must not show the builder's.
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	os.Clearenv()
	if err := errors.Join(os.Setenv("SOURCE_DATE_EPOCH", epoch), write(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	return errors.Join(document(cli.Commands(), dir), document(commands.Tree(), dir))
}

func document(root *cobra.Command, dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o755),
		os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Source: "drover", Manual: "drover manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, root.Name()+".bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_"+root.Name())),
		root.GenFishCompletionFile(filepath.Join(completions, root.Name()+".fish"), true),
	)
}
