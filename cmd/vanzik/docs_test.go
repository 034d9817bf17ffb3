package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/cli"
	"github.com/vanzik/vanzik/internal/testkit"
)

func pages(t *testing.T) map[string]string {
	top, _ := filepath.Glob(testkit.Repo(t, "*.md"))
	docs, _ := filepath.Glob(testkit.Repo(t, "docs", "*.md"))
	all := map[string]string{}
	for _, path := range append(top, docs...) {
		data, err := os.ReadFile(path)
		testkit.Must(t, err)
		all[path] = string(data)
	}
	return all
}

var (
	fence = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	// A YAML block that starts with a file's name is that file, for the commands after it.
	fileName = regexp.MustCompile(`^# ([\w./-]+\.yaml)\n`)
	// These commands wait, need a person or another machine, or name something that the reader has.
	notRun = regexp.MustCompile(`^(setup|server|dashboard|llm-proxy|mcp-gateway|approve|deny|trace|confine run|policy edit|replay|test)\b|--watch|--follow|--base|example\.com`)
)

// commands returns the arguments of each vanzik command in a script.
func commands(t *testing.T, script string) (all [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	testkit.Must(t, err)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "vanzik" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			testkit.Must(t, err)
			all = append(all, args)
		}
		return true
	})
	return all
}

// TestExamples parses every command in the docs, and runs those that a new user can.
func TestExamples(t *testing.T) {
	for path, text := range pages(t) {
		page := filepath.Base(path)
		if page == "tutorial.md" || page == "recipes.md" {
			continue // They are followed step by step.
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			var h *testkit.Home
			user := func() *testkit.Home {
				if h == nil {
					h = newReader(t)
				}
				return h
			}
			for _, block := range fence.FindAllStringSubmatch(text, -1) {
				if name := fileName.FindStringSubmatch(block[2]); block[1] == "yaml" && name != nil {
					user().Write("project/"+name[1], block[2])
				} else if block[1] == "yaml" && strings.HasPrefix(block[2], `version: "1"`) {
					user().MustRun("policy", "validate", user().Write("example.yaml", block[2]))
				} else if block[1] == "sh" {
					for _, args := range commands(t, block[2]) {
						// The reference's examples name files, ids and tenants that a new user lacks.
						cmd := parse(t, args)
						if cmd != nil && page != "commands.md" && !notRun.MatchString(strings.Join(args, " ")) {
							runExample(t, user(), cmd, args)
						}
					}
				}
			}
		})
	}
}

// parse returns the command that args name, or nil if they are a usage error.
func parse(t *testing.T, args []string) *cobra.Command {
	cmd, rest, err := cli.Commands().Find(args)
	if err == nil && !cmd.DisableFlagParsing {
		err = cmp.Or(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args()))
	}
	if err != nil {
		t.Errorf("vanzik %s: %v", strings.Join(args, " "), err)
		return nil
	}
	return cmd
}

func runExample(t *testing.T, h *testkit.Home, cmd *cobra.Command, args []string) {
	if args[0] == "guard" {
		testkit.Scanner(t)
	}
	if policy, _ := cmd.Flags().GetString("policy"); policy != "" {
		if _, err := os.Stat(filepath.Join(h.Project, policy)); err != nil {
			h.Write("project/"+policy, string(configs.Starter()))
		}
	}
	// 3 and 4 are verdicts.
	if r := h.Run(args...); !slices.Contains([]int{0, 3, 4}, r.Exit) {
		t.Errorf("vanzik %s: %+v", strings.Join(args, " "), r)
	}
}

// newReader is a user who has run setup, in a small project.
func newReader(t *testing.T) *testkit.Home {
	h := newcomer(t)
	h.MustRun("setup", "--yes")
	return h
}

func TestReadmeShowsTheRealDiff(t *testing.T) {
	h := testkit.NewHome(t)
	h.Write(".gemini/settings.json", "{\n  \"ui\": {\"theme\": \"GitHub\"}\n}\n")
	diff := h.MustRun("connect", "gemini-cli", "--dry-run", "--no-policy", "--program", "/home/you/.local/bin/vanzik").Stdout
	_, body, _ := strings.Cut(diff, " @@\n")
	if body == "" || !strings.Contains(pages(t)[testkit.Repo(t, "README.md")], "```diff\n"+body+"```") {
		t.Errorf("the README should show\n%s", diff)
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	all := pages(t)
	for path := range all {
		link := "(docs/" + filepath.Base(path) + ")"
		if filepath.Dir(path) == testkit.Repo(t, "docs") && !strings.Contains(all[testkit.Repo(t, "README.md")], link) {
			t.Errorf("the README has no link to %s", link)
		}
	}
}

func TestLinks(t *testing.T) {
	all := pages(t)
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	for path, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			headings := regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(all[target], -1)
			_, err := os.Stat(target)
			if err != nil || link[2] != "" && !slices.ContainsFunc(headings, func(h []string) bool { return anchor(h[1]) == link[2] }) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), link[0])
			}
		}
	}
}
