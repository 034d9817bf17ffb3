package feature

import (
	"regexp"
	"strings"
)

// This file knows the credentials that only the words around them give away.

// attachedPassword names an argument that is a flag and a password in one, as mysql's -p is.
const attachedPassword = "-p…"

var (
	// attachesPassword matches a program whose -p is followed by a password without a space.
	attachesPassword = pattern(`(?i)mysql|mariadb|mongo`)
	// beforePassword matches a command line that ends in its program's short flag for a password.
	beforePassword = pattern(`(?i)(mysql|mariadb|mongo|sshpass).* -p$|redis.* -a$`)
	// userFlag matches a flag that takes USER:PASSWORD, or in other programs USER:GROUP.
	userFlag = pattern(`^(-u|--(proxy-)?user|--(basic-)?auth)$`)
	// notPassword matches a port, a group's number, an address, a variable's name, and the rest of a long flag with one dash.
	notPassword = pattern(`^[\d.:]+(/|$)|^[a-z-]+=|//|^[A-Z]+(_[A-Z]+)+$`)
)

// ArgumentName returns what names a command's argument: the flag before it, if there is one.
func ArgumentName(command string, args []string, i int) string {
	follows := func(program func() *regexp.Regexp) bool {
		const reach = 32 // It keeps a very long line from taking quadratic time.
		return program().MatchString(command + " " + strings.Join(args[max(0, i-reach):i], " "))
	}
	switch {
	case strings.HasPrefix(args[i], "-p") && follows(attachesPassword):
		return attachedPassword
	case i == 0 || !strings.HasPrefix(args[i-1], "-") || strings.Contains(args[i-1], "="):
		return ""
	case len(args[i-1]) == len("-p") && follows(beforePassword):
		return "--credential" // Programs of such names use the flag for other things too.
	}
	return args[i-1]
}

// passwordIn returns the password that is part of an argument, or "".
func passwordIn(name, arg string) string {
	if flag, rest, ok := strings.Cut(arg, "="); ok && userFlag().MatchString(flag) {
		name, arg = flag, rest
	}
	var user, password string
	if name == attachedPassword {
		password = strings.TrimPrefix(arg, "-p")
	} else if userFlag().MatchString(name) {
		user, password, _ = strings.Cut(arg, ":")
	}
	isVariable := strings.Contains(user, "{") || strings.HasPrefix(password, "$") || notLiteral(password)
	if isVariable || password == user || user == "urn" || ordinary().MatchString(password) || notPassword().MatchString(password) {
		return ""
	}
	return password
}

// secretWords returns the credentials in a command line, taking each word for an argument.
func secretWords(line string) []string {
	var words, found []string
	for word := range strings.FieldsSeq(line) {
		words = append(words, strings.TrimSuffix(strings.Trim(word, "\"'`);,"), ":*"))
	}
	for i, word := range words {
		isShellSyntax := strings.IndexAny(word, "$<>|&") == 0
		if !isShellSyntax {
			found = append(found, Secrets(ArgumentName("", words, i), word)...)
		}
	}
	return found
}

// HideCommand is [Hide] for a command line, in which even a plain word is a credential if its flag says so.
func HideCommand(line string) string {
	return hideAll(line, append(Secrets("", line), secretWords(line)...))
}
