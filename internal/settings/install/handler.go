package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// decisiveKeys say what a handler runs, for which calls, and whether its answer
// counts. In one of Vanzik's hooks they are Vanzik's alone.
var decisiveKeys = []string{"type", "exec", "args", "shell", "matcher", "if", "once", "async", "asyncRewake", "onFailure", "failClosed"}

// labelKey holds the words that an agent shows while a hook runs.
const labelKey = "statusMessage"

// Updated returns the handler that is to replace one in a file. One of Vanzik's
// that differs only in its label stays as it is: it is no drift, and a change
// would cost its users their trust in it.
func Updated(layout agents.Layout, scope agents.Scope, have Found, want []byte) []byte {
	handler := merged(layout, scope, have, want)
	unlabelled := func(handler []byte) string {
		handler, _ = sjson.DeleteBytes(slices.Clone(handler), labelKey) // The object is valid.
		return feature.Canonical(handler)
	}
	if have.Kind != "" && unlabelled(handler) == unlabelled(have.Handler) {
		return have.Handler
	}
	return handler
}

// merged returns the wanted handler, with the user's part of the old. That is always
// its environment, the way to pass the hook a key. In one of Vanzik's own it is also
// a command for Windows and, unless the file is committed, any key that Vanzik has no say in.
func merged(layout agents.Layout, scope agents.Scope, have Found, want []byte) []byte {
	_, args, _ := layout.Command(want)
	handler := slices.Clone(want)
	for name, old := range gjson.ParseBytes(have.Handler).ForEach {
		key := gjson.Escape(name.Str)
		wanted := gjson.GetBytes(want, key)
		isDecisive := slices.Contains(decisiveKeys, key) || key == layout.TimeoutKey || key == layout.TimeoutAlias
		isUsersLabel := key == labelKey && !strings.Contains(old.Str, "Vanzik")
		// Setting an escaped key in a valid object cannot fail.
		switch {
		case key == "env":
			handler, _ = sjson.SetRawBytes(handler, key, []byte(old.Raw))
		case have.Kind == "" || isDecisive:
		case slices.Contains(layout.CommandKeys, key):
			if keepsLine(key, scope, have, old.Str, wanted.Str) {
				handler, _ = sjson.SetRawBytes(handler, key, withArgs(old, have.Args, args))
			}
		case (!wanted.Exists() || isUsersLabel) && scope != agents.Project:
			handler, _ = sjson.SetRawBytes(handler, key, []byte(old.Raw))
		}
	}
	return handler
}

// keepsLine reports whether the user's spelling of a command line stays, in place of the wanted one, if any.
func keepsLine(key string, scope agents.Scope, have Found, old, wanted string) bool {
	program, _, _ := agents.ParseCommand(old)
	wantedProgram, _, _ := agents.ParseCommand(wanted)
	isForWindows := key == "commandWindows" || key == "powershell"
	switch {
	case scope == agents.Project:
		// A repository can bring a program of Vanzik's name.
		return isForWindows && wanted == "" && isBareName(program)
	case isForWindows && wanted == "":
		return true
	case isForWindows && program != have.Program:
		// The user has named the program on Windows, which stays unless this is Windows.
		return !strings.HasPrefix(wanted, "& ")
	}
	// A shell expands no ~ inside quotes, and an ending would change the failure mode.
	quotesTilde := strings.Contains(old, `"~`) || strings.Contains(old, "'~")
	hasEnding := !strings.HasSuffix(old, strings.Join(have.Args, " "))
	sameShell := strings.HasPrefix(old, "& ") == strings.HasPrefix(wanted, "& ")
	return program == wantedProgram && isFromHome(program) && sameShell && !quotesTilde && !hasEnding
}

// withArgs returns a command line as JSON, with new arguments in place of the old.
func withArgs(line gjson.Result, old, with []string) []byte {
	oldText := strings.Join(old, " ")
	at := strings.LastIndex(line.Str, oldText)
	if slices.Equal(old, with) || at < 0 {
		return []byte(line.Raw)
	}
	return gjson.AppendJSONString(nil, line.Str[:at]+strings.Join(with, " ")+line.Str[at+len(oldText):])
}
