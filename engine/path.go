package engine

import (
	"path"
	"strings"
)

// Stand-ins for the folders of a request that does not name them. No real path
// can lead into them.
const (
	unknownCwd  = "/\x00."
	unknownHome = "/\x00~"
)

// place is where a request is made. Paths here are absolute and have forward
// slashes on every system; C:\Users is /c:/Users.
type place struct {
	cwd, home string
	otherHome string // the server's own idea of the home folder, if it differs
	windows   bool
	// tooCostly is a path whose comparison with the rules was given up.
	tooCostly string
	// judge is set for the place of a request that is being judged. It knows of the project.
	judge *judge
}

func placeOf(req *Request, serverHome string) place {
	cwd, home := req.Meta[MetaCwd], req.Meta[MetaHome]
	at := place{cwd: unknownCwd, home: unknownHome, windows: isWindowsPath(cwd) || isWindowsPath(home)}
	if serverHome != "" {
		at.home = at.clean(serverHome)
	}
	if home != "" {
		at.otherHome, at.home = at.home, at.clean(home)
		if serverHome == "" || at.otherHome == at.home {
			at.otherHome = ""
		}
	}
	if cwd != "" {
		at.cwd = at.clean(cwd)
	}
	return at
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= lower(p[0]) && lower(p[0]) <= 'z'
}

func isWindowsPath(p string) bool {
	return hasDrive(p) && (len(p) == 2 || p[2] == '/' || p[2] == '\\') || strings.HasPrefix(p, `\\`)
}

// abs makes p absolute. It leaves ".." alone, whose meaning depends on links.
func (at *place) abs(p string) string {
	windows := at.windows || isWindowsPath(p)
	if windows {
		p = windowsPath(p, at.cwd)
	}
	switch {
	case p == "~" || strings.HasPrefix(p, "~/"):
		return at.home + p[1:]
	case strings.HasPrefix(p, "/"):
		return p
	}
	return at.cwd + "/" + p
}

func (at *place) clean(p string) string { return path.Clean(at.abs(p)) }

// windowsPath gives the spellings that Windows takes for the same file one form.
func windowsPath(p, cwd string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	for _, prefix := range [...]string{"//?/", "//./", "/??/"} {
		if rest, ok := strings.CutPrefix(p, prefix); ok && hasDrive(rest) {
			p = rest
		}
	}
	for _, host := range [...]string{"//localhost/", "//127.0.0.1/"} {
		if rest, ok := strings.CutPrefix(p, host); ok && len(rest) > 1 && rest[1] == '$' {
			p = rest[:1] + ":" + rest[2:]
		}
	}
	drive := ""
	switch gitBash := strings.TrimPrefix(p, "/cygdrive") + "/"; {
	case hasDrive(p):
		drive, p = "/"+strings.ToLower(p[:2])+"/", p[2:]
	case len(p) > 0 && p[0] == '/' && hasDrive(p[1:]):
		drive, p = strings.ToLower(p[:3])+"/", p[3:]
	case len(gitBash) > 2 && gitBash[0] == '/' && gitBash[2] == '/' && hasDrive(gitBash[1:2]+":"):
		drive, p = strings.ToLower(gitBash[:2])+":/", gitBash[3:]
	case strings.HasPrefix(p, "/") && !strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "/dev/") && hasDrive(cwd[1:]):
		drive = cwd[:3]
	}
	names := strings.Split(p, "/")
	for i, name := range names {
		// Windows drops a stream's name, and dots and spaces at the end.
		name, _, _ = strings.Cut(name, ":")
		if trimmed := strings.TrimRight(name, ". "); trimmed != "" {
			names[i] = trimmed
		}
	}
	return drive + strings.Join(names, "/")
}

// display words an absolute path for people.
func display(p string) string {
	switch {
	case strings.HasPrefix(p, "/\x00"):
		return p[2:]
	case len(p) > 0 && hasDrive(p[1:]):
		return strings.ToUpper(p[1:2]) + p[2:]
	}
	return p
}

// secondName returns another name that some systems have for the clean path p.
func (at *place) secondName(p string) string {
	if rest, ok := strings.CutPrefix(p, "/proc/"); ok {
		_, rest, _ = strings.Cut(rest, "/")
		if after, ok := strings.CutPrefix(rest, "root/"); ok {
			return "/" + after
		} else if after, ok := strings.CutPrefix(rest, "cwd/"); ok {
			return at.cwd + "/" + after
		}
	}
	switch {
	case strings.HasPrefix(p, "/private/"): // macOS
		return p[len("/private"):]
	case strings.HasPrefix(p, "/mnt/") && len(p) > 6 && p[6] == '/': // WSL
		return windowsPath(p[len("/mnt"):], at.cwd)
	case len(p) > 3 && p[2] == '/': // Git Bash
		return windowsPath(p, at.cwd)
	case len(p) > 3 && hasDrive(p[1:]): // Git Bash has a root of its own
		return p[3:]
	}
	return ""
}

// maxLinks is the most links that one path may pass through, as on Linux.
const maxLinks = 40

// resolve cleans the absolute path p as the kernel would, following the links
// that readlink knows of.
func resolve(p string, readlink func(string) (string, bool)) string {
	done := ""
	for links := 0; p != ""; {
		var name string
		name, p, _ = strings.Cut(p, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			done = done[:max(strings.LastIndexByte(done, '/'), 0)]
			continue
		}
		next := done + "/" + name
		if len(next) > maxPathLength {
			return path.Clean(next + "/" + p)
		}
		target, isLink := readlink(next)
		if !isLink || links == maxLinks {
			done = next
			continue
		}
		links++
		if strings.HasPrefix(target, "/") {
			done = ""
		}
		p = target + "/" + p
	}
	if done == "" {
		return "/"
	}
	return done
}

// entryOf returns the entry of a folder that p names. As with rm, a link at the
// end is followed only if a slash comes after it.
func entryOf(p string, readlink func(string) (string, bool)) string {
	dir, name := path.Split(p)
	if name == "" || name == "." || name == ".." {
		return resolve(p, readlink)
	}
	return path.Join(resolve(dir, readlink), name)
}

// lookup returns a readlink that knows only these links.
func lookup(links map[string]string) func(string) (string, bool) {
	return func(p string) (string, bool) {
		target, ok := links[p]
		return target, ok
	}
}

// maxPathLength is where looking for links stops: no system opens a longer path.
const maxPathLength = 4096

// cutDir returns what follows the folder dir in p, without a leading slash.
func cutDir(p, dir string, fold bool) (string, bool) {
	dir = strings.TrimSuffix(dir, "/")
	if len(p) < len(dir) || p[:len(dir)] != dir && (!fold || !strings.EqualFold(p[:len(dir)], dir)) {
		return "", false
	}
	if len(p) == len(dir) {
		return "", true
	}
	return strings.CutPrefix(p[len(dir):], "/")
}

// within reports whether p is dir or lies in it.
func within(p, dir string) bool {
	_, ok := cutDir(p, dir, false)
	return ok
}

// withinAnyCase is within, in any letter case.
func withinAnyCase(p, dir string) bool {
	_, ok := cutDir(p, dir, true)
	return ok
}
