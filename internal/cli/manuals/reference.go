package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const introduction = `<!-- Written by "make docs" from the commands' help. Change that, and not this file. -->

# Command reference

This page has what ` + "`vanzik COMMAND --help`" + ` prints, for every command. If you are new to Vanzik, start with [the tutorial](tutorial.md).

A command exits 0 when it succeeds, 1 when it fails or finds a problem, and 2 on a mistake in the command line. Those with other statuses say so.
`

// reference returns docs/commands.md: an index of the groups, and then a section for each command.
func reference(root *cobra.Command) string {
	page := new(strings.Builder)
	page.WriteString(introduction)
	var ordered []*cobra.Command
	for _, group := range append(root.Groups(), &cobra.Group{Title: "Other"}) {
		fmt.Fprintf(page, "\n| %s | |\n|---|---|\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range subcommands(root) {
			if cmd.GroupID == group.ID {
				fmt.Fprintf(page, "| [`%s`](#vanzik-%[1]s) | %s |\n", cmd.Name(), escape(cmd.Short))
				ordered = append(ordered, cmd)
			}
		}
	}
	for _, cmd := range ordered {
		writeCommand(page, cmd, "##")
	}
	return page.String()
}

func subcommands(parent *cobra.Command) (visible []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			visible = append(visible, cmd)
		}
	}
	return visible
}

func writeCommand(page *strings.Builder, cmd *cobra.Command, heading string) {
	fmt.Fprintf(page, "\n%s %s\n\n`%s`\n", heading, cmd.CommandPath(), strings.TrimSuffix(cmd.UseLine(), " [flags]"))
	description := cmd.Long
	if description == "" {
		description = cmd.Short + "."
	}
	for paragraph := range strings.SplitSeq(description, "\n\n") {
		isLaidOut := strings.Contains(paragraph, "  ")
		if isLaidOut {
			fmt.Fprintf(page, "\n```text\n%s\n```\n", paragraph)
		} else {
			fmt.Fprintf(page, "\n%s\n", escape(paragraph))
		}
	}
	if cmd.Example != "" {
		unindented := strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")
		fmt.Fprintf(page, "\n```sh%s\n```\n", unindented)
	}
	writeFlags(page, cmd)
	for _, sub := range subcommands(cmd) {
		writeCommand(page, sub, "###")
	}
}

func writeFlags(page *strings.Builder, cmd *cobra.Command) {
	header := "\n| Flag | Meaning |\n|---|---|\n"
	row := func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		switch f.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			meaning += " (default: " + strings.Trim(f.DefValue, "[]") + ")"
		}
		fmt.Fprintf(page, "%s| `%s` | %s |\n", header, strings.ReplaceAll(name, "|", `\|`), escape(meaning))
		header = ""
	}
	cmd.LocalFlags().VisitAll(row)
	cmd.InheritedFlags().VisitAll(row)
}

// escape puts help text on one line, and keeps Markdown from reading it as markup.
var escape = strings.NewReplacer("\n", " ", `\`, `\\`, "*", `\*`, "<", `\<`, "|", `\|`, "~", `\~`, "$", `\$`, "__", `\_\_`).Replace
