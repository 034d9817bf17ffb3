// Command manuals writes what is generated from the commands' help: the man
// pages and shell completions that packages ship, or the docs' command reference.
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
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "-reference":
		err = os.WriteFile(args[1], []byte(reference(cli.Commands())), 0o644)
	case len(args) == 1:
		err = writePackaged(args[0])
	default:
		err = errors.New("usage: manuals FOLDER, or manuals -reference FILE")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func writePackaged(folder string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	return errors.Join(
		os.RemoveAll(man), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Vanzik", Manual: "Vanzik manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "vanzik.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "vanzik.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "vanzik.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "vanzik.ps1")),
	)
}
