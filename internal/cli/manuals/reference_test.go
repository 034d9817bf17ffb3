package main

import (
	"os"
	"testing"

	"github.com/vanzik/vanzik/internal/cli"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(testkit.Repo(t, "docs", "commands.md"))
	testkit.Must(t, err)
	if string(page) != reference(cli.Commands()) {
		t.Error("docs/commands.md differs from the commands' help: run `make docs`")
	}
}
