// Command manuals writes the man pages and shell completions that packages ship.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/vanzik/vanzik/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals FOLDER")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	if err := errors.Join(
		os.RemoveAll(man), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Vanzik", Manual: "Vanzik manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "vanzik.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "vanzik.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "vanzik.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "vanzik.ps1")),
	); err != nil {
		log.Fatal(err)
	}
}
