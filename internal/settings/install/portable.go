package install

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/agents"
)

// This file decides how an entry names Vanzik's program. A settings file can be
// shared with a container or another machine, where a full path would be wrong.

// NamedProgram returns the program that a user names: by its full path, by a
// path from $HOME or ~, or by a bare name that is looked for on PATH.
func NamedProgram(name, home string) (Program, error) {
	for _, start := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(name), start); ok && rest != "" {
			return Program{Path: filepath.Join(home, rest), Chosen: "~/" + rest}, nil
		}
	}
	if !filepath.IsAbs(name) && !isBareName(name) {
		return Program{}, errors.New("needs an absolute path, a path that starts with $HOME/ or ~/, or a bare name")
	}
	return Program{Path: name, Chosen: name}, nil
}

func isBareName(program string) bool {
	return strings.Trim(program, ".") != "" && !strings.ContainsAny(program, `/\~$%`)
}

func isFromHome(program string) bool { return strings.HasPrefix(program, "~/") }

// programFor returns the program for an entry in a place, given the one that it runs now, if any.
func (s *Session) programFor(place Place, now string) string {
	switch {
	case place.Scope == agents.Project:
		return "vanzik"
	case s.Program.Chosen != "":
		return s.Program.Chosen
	case place.Scope == agents.Managed || now == "":
		return s.Program.Path
	case s.isPortable(now):
		return now
	}
	// An entry that this user never wrote may be of another home, with Vanzik in the same place.
	own := filepath.ToSlash(Tilde(s.Host, s.Program.Path))
	if s.isStrangers(place, now) && isFromHome(own) && strings.HasSuffix(now, own[1:]) {
		return own
	}
	return s.Program.Path
}

// isPortable reports whether a program names no particular home, and works here.
func (s *Session) isPortable(program string) bool {
	if isFromHome(program) {
		path := filepath.Join(s.Host.Home, program[2:])
		_, err := exec.LookPath(path)
		return err == nil || path == s.Program.Path
	}
	return isBareName(program) && s.Host.OnPath != nil && s.Host.OnPath(program)
}

// isStrangers reports whether a program in a file is neither this one nor one that this user put there.
func (s *Session) isStrangers(place Place, program string) bool {
	written, _ := s.Written(s.recordKey(place))
	return program != filepath.ToSlash(s.Program.Path) && program != filepath.ToSlash(written)
}

// noteProgram tells the user when an entry that someone else may rely on gets another program.
func (f *File) noteProgram(before, after string) {
	s := f.session
	if before == after || f.Scope == agents.Project || s.Program.Chosen != "" {
		return
	}
	switch {
	case isFromHome(after):
		f.note("the entry ran %s, and now runs $HOME%s, which suits that home too", before, after[1:])
	case s.isStrangers(f.Place, before) || isFromHome(before) || isBareName(before):
		f.warn("the entry ran %s, and now runs %s. If a container or another machine shares this file, "+
			"connect again with --program and a bare name or a path from $HOME that works in both", before, after)
	}
}

// program returns what the file's entries call Vanzik, by which they are known whatever its name.
func (f *File) program() string {
	for _, h := range f.Hooks() {
		if h.Kind != "" && f.Scope != agents.Project && (isFromHome(h.Program) || isBareName(h.Program)) {
			return h.Program
		}
	}
	return f.session.Program.Path
}
