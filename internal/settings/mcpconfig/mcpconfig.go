// Package mcpconfig routes the servers of an MCP configuration file through the
// gateway, and back, without touching the rest of the file.
package mcpconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

// Result says what became of a file's servers.
type Result struct {
	Changed []string
	// Excepted servers were to be left unwrapped. One that was wrapped is also among the changed.
	Excepted []string
	// Notes say why a server stays as it is, or may not work wrapped.
	Notes []string
}

type server struct {
	name string
	path settingsedit.Path
	json gjson.Result
}

// servers lists the entries under the keys that MCP clients use.
func servers(doc *settingsedit.Document) []server {
	lists := []settingsedit.Path{{"mcpServers"}, {"mcp_servers"}, {"servers"}, {"mcp", "servers"}, {"context_servers"}}
	projects, _ := doc.Get(settingsedit.Path{"projects"})
	for _, project := range projects.Keys() {
		lists = append(lists, settingsedit.Path{"projects", project, "mcpServers"})
	}
	var all []server
	for _, path := range lists {
		list, _ := doc.Get(path)
		for _, name := range list.Keys() {
			if entry, _ := doc.Get(path.Child(name)); entry.Kind() == settingsedit.Object {
				all = append(all, server{name, path.Child(name), gjson.ParseBytes(entry.JSON())})
			}
		}
	}
	return all
}

func (s server) args() []string {
	var args []string
	for _, arg := range s.json.Get("args").Array() {
		args = append(args, arg.String())
	}
	return args
}

// isPlain reports whether the entry is a program and its words. Some clients also
// take a whole command line, which the gateway would mistake for a program's name.
func (s server) isPlain() bool {
	command, args := s.json.Get("command").Str, s.json.Get("args")
	first, _, spaced := strings.Cut(command, " ")
	isProgram := command != "" && (!spaced || strings.ContainsAny(first, `/\$`))
	isList := args.IsArray() || !args.Exists()
	return isProgram && isList && !slices.ContainsFunc(args.Array(), func(arg gjson.Result) bool { return arg.Type != gjson.String })
}

func isGateway(args []string) bool { return args[0] == "mcp-gateway" && args[1] == "--name" }

// wrapped returns the server's own command line if Wrap has put the gateway in front of it.
func (s server) wrapped() ([]string, bool) {
	args := s.args()
	end := slices.Index(args, "--")
	if end < 3 || !isGateway(args) || end == len(args)-1 {
		return nil, false
	}
	return args[end+1:], true
}

// Wrap plans to put the gateway in front of each server of a file, and to take
// it away from those named in except.
func Wrap(s *install.Session, path string, flags, except []string) (Result, error) {
	var names []string
	result, err := edit(s, path, func(doc *settingsedit.Document, entry server, r *Result) error {
		names = append(names, entry.name)
		if slices.Contains(except, entry.name) {
			r.Excepted = append(r.Excepted, entry.name)
			return unwrap(doc, entry)
		}
		gateway := slices.Concat([]string{s.Program.Path, "mcp-gateway", "--name", entry.name}, flags)
		if direct, _ := entry.direct(); !direct.json.Get("command").Exists() {
			return wrapRemote(doc, direct, gateway, r)
		}
		return wrapProgram(doc, entry, gateway, r)
	})
	for _, name := range except {
		if err == nil {
			_, err = hint.OneOf("server", name, names)
		}
	}
	return result, err
}

// wrapProgram keeps the server's own words as separate arguments, so the client expands them as before.
func wrapProgram(doc *settingsedit.Document, entry server, gateway []string, r *Result) error {
	own, was := entry.wrapped()
	command := entry.json.Get("command").Str
	switch {
	case was:
	case !entry.isPlain():
		r.Notes = append(r.Notes, entry.name+` is not checked; to wrap it, give its program alone as "command", and its arguments as strings in "args"`)
		return nil
	case slices.Contains(entry.args(), "mcp-gateway") && strings.HasPrefix(filepath.Base(command), "vanzik"):
		r.Notes = append(r.Notes, entry.name+" is a gateway already")
		return nil
	default:
		own = append([]string{command}, entry.args()...)
	}
	return setCommand(doc, entry, slices.Concat(gateway, []string{"--"}, own))
}

func wrapRemote(doc *settingsedit.Document, entry server, gateway []string, r *Result) error {
	if entry.urlKey() == "" {
		r.Notes = append(r.Notes, entry.name+" is not checked: it has neither a command nor a URL")
		return nil
	}
	if why := entry.unreachable(); why != "" {
		r.Notes = append(r.Notes, entry.name+" is not checked: "+why)
		return nil
	}
	wrapped := entry.throughGateway(gateway)
	if !bytes.Contains(wrapped, []byte("--upstream-header")) {
		r.Notes = append(r.Notes, fmt.Sprintf("%s has no key in its entry. If you sign in to it from the client, the gateway cannot: wrap again with --except %[1]s", entry.name))
	}
	return doc.Set(entry.path, wrapped)
}

// Unwrap plans to undo [Wrap].
func Unwrap(s *install.Session, path string) (Result, error) {
	return edit(s, path, func(doc *settingsedit.Document, entry server, _ *Result) error { return unwrap(doc, entry) })
}

func unwrap(doc *settingsedit.Document, entry server) error {
	if own, ok := entry.wrapped(); ok {
		return setCommand(doc, entry, own)
	}
	if direct, ok := entry.direct(); ok {
		return doc.Set(entry.path, []byte(direct.json.Raw))
	}
	return nil
}

// UnwrapAll plans to undo every [Wrap] that is remembered.
func UnwrapAll(s *install.Session) error {
	var failures []error
	for _, path := range s.Wrapped() {
		if _, err := Unwrap(s, path); !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func setCommand(doc *settingsedit.Document, entry server, argv []string) error {
	args := entry.path.Child("args")
	program, _ := json.Marshal(argv[0]) // Strings always encode.
	words, _ := json.Marshal(argv[1:])
	if err := doc.Set(entry.path.Child("command"), program); err != nil {
		return err
	}
	if len(argv) == 1 && doc.Created(args) {
		return doc.Remove(args)
	}
	return doc.Set(args, words)
}

func edit(s *install.Session, path string, change func(*settingsedit.Document, server, *Result) error) (r Result, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return r, err
	}
	file, err := settingsedit.Read(path)
	if err != nil {
		return r, err
	} else if !file.Exists {
		return r, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	err = s.Wrap(file, anyWrapped, func(doc *settingsedit.Document) error {
		for _, entry := range servers(doc) {
			before := string(doc.Bytes())
			if err := change(doc, entry, &r); err != nil {
				return err
			}
			if string(doc.Bytes()) != before {
				r.Changed = append(r.Changed, entry.name)
			}
		}
		return nil
	})
	return r, hint.Wrap(err, "nothing was written; mend the file, then run the command again")
}

func anyWrapped(doc *settingsedit.Document) bool {
	return slices.ContainsFunc(servers(doc), func(entry server) bool {
		_, started := entry.wrapped()
		_, remote := entry.direct()
		return started || remote
	})
}
