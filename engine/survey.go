package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// surveyor finds out which of a request's losses lose nothing. Whatever it cannot
// see, or has no budget to see, is not disposable, so it never holds a call itself.
type surveyor struct {
	ground
	*observer
	commands []shell.Command
	precious []string // the project, the call's folder, the home folder and Vanzik's own files
	arrivals []string // where the request itself moves or links things to
	repos    map[string]*checkout
}

// losses records where the things that a request destroys lie.
func (o *observer) losses(commands []shell.Command, moved func() []Moved) {
	destroys := slices.ContainsFunc(commands, func(c shell.Command) bool { return len(c.Losses) > 0 })
	if !destroys {
		return
	}
	s := surveyor{ground: ground{at: &o.at, disk: &o.disk}, observer: o.aside(), commands: commands}
	if home := s.real(o.at.home); home != o.at.home {
		o.Home = home
	}
	cwd := s.real(o.at.cwd)
	o.Project = s.folderAsProject(cwd)
	if top := s.topOf(cwd); top != "" {
		o.Project = top
	}
	s.precious = []string{o.Project, s.home()}
	if s.tempRootOf(cwd) != cwd && cwd != "/" {
		s.precious = append(s.precious, cwd)
	}
	for _, m := range moved() {
		if m.Path != "" {
			s.precious = append(s.precious, s.real(o.at.abs(m.Path)))
		}
	}
	s.findArrivals()
	for i := range commands {
		for j := range commands[i].Losses {
			l := &commands[i].Losses[j]
			key := s.lossKey(l)
			s.begin(key)
			s.Spent = ""
			if where := s.look(l); where != "" {
				o.recordTarget(key, where)
			}
			if s.isAbandoned(l, commands[i].Losses) {
				o.recordTarget(abandonedKey+key, targetDisposable)
			}
			o.Loses = o.Loses || worthSaving(l, s.targetOf(l))
		}
	}
}

// noteTop records the top of the git repository that the call is made in.
func (o *observer) noteTop() {
	s := surveyor{ground: ground{at: &o.at, disk: &o.disk}, observer: o.aside()}
	if top := s.topOf(s.real(o.at.cwd)); top != "" && exists(top+"/.git") {
		o.Top = display(top)
	}
}

// recordTarget keeps the first finding for a key, if there is room.
func (o *observer) recordTarget(key string, where target) {
	if _, known := o.Targets[key]; !known && o.recorded+len(key) <= maxRecorded {
		o.recorded += len(key)
		put(&o.Targets, key, where)
	}
}

func (s *surveyor) real(p string) string { return resolve(p, s.readlink) }

func (s *surveyor) abs(p string) string { return s.ground.at.abs(p) }

// topOf returns the root of the repository that holds dir. One at the home folder
// or a temp folder does not count: not all that lies there is its own.
func (s *surveyor) topOf(dir string) string {
	for ; s.folderAsProject(dir) != noProject && dir != "/" && s.spend(1); dir = path.Dir(dir) {
		if isRepository(dir) {
			return dir
		}
	}
	return ""
}

var repositoryMarks = []string{".git", ".jj", ".hg"}

func isRepository(dir string) bool {
	return slices.ContainsFunc(repositoryMarks, func(name string) bool { return exists(dir + "/" + name) })
}

// findArrivals notes where the request puts things that are not yet on the disk.
func (s *surveyor) findArrivals() {
	for _, c := range s.commands {
		moves := slices.ContainsFunc(c.Losses, func(l shell.Loss) bool { return l.Kind == shell.Moved || l.Link })
		for _, l := range c.Losses {
			if moves && l.Kind == shell.Overwritten && s.spend(1) {
				s.arrivals = append(s.arrivals, s.real(fixedPart(s.abs(l.Path), l.Glob)))
			}
		}
	}
}

// fixedPart returns the folder that a glob starts with, or a plain path itself.
func fixedPart(p string, glob bool) string {
	if wildcard := strings.IndexAny(p, "*?["); glob && wildcard >= 0 {
		return path.Dir(p[:wildcard] + "x")
	}
	return p
}

// look returns where a loss lies if only the disk can tell, and else "".
func (s *surveyor) look(l *shell.Loss) target {
	if l.Git != nil {
		if l.Git.IfFile && !l.Unknown && exists(path.Join(s.abs(l.Dir), l.Git.Pathspecs[0])) {
			return targetProject
		}
		return ""
	}
	p := s.abs(l.Path)
	switch {
	case l.Unknown && !l.Fresh:
		return ""
	case !l.Fresh && s.mayRunElsewhere(l):
		return targetUnknown
	case l.Kind == shell.Deleted && s.receives(s.real(fixedPart(p, l.Glob))):
		return ""
	case l.Fresh, s.isDisposable(l, p):
		return targetDisposable
	case l.Kind == shell.Overwritten && !l.Glob && !exists(p):
		return targetNew
	case l.Kind == shell.Overwritten && !l.Tree && !l.Link && exists(p+"/"):
		return targetNew // It is the folder that a copy goes into.
	}
	return ""
}

// receives reports whether the request itself moves something to p, or links it.
func (s *surveyor) receives(p string) bool {
	related := func(arrival string) bool { return withinAnyCase(arrival, p) || withinAnyCase(p, arrival) }
	return !s.spend(len(s.arrivals)) || slices.ContainsFunc(s.arrivals, related)
}

// mayRunElsewhere reports whether a failed cd would leave a delete in a folder
// where its operand names something, as in "cd /tmp/gone; rm -rf *".
func (s *surveyor) mayRunElsewhere(l *shell.Loss) bool {
	if l.Kind != shell.Deleted || l.Unentered == "" {
		return false
	}
	folder := path.Clean(s.abs(l.Unentered))
	if exists(folder + "/") {
		return false
	}
	var earlier []string
	for _, c := range s.commands {
		creates := func(f shell.File) bool {
			return f.Action == shell.Write && !f.Direct && withinAnyCase(path.Clean(s.abs(f.Path)), folder)
		}
		if c.Dir == l.Unentered {
			break
		}
		if !s.spend(1 + len(c.Files)) {
			return true
		}
		if slices.ContainsFunc(c.Files, creates) {
			return false
		}
		earlier = append(earlier, s.abs(c.Dir))
	}
	operand, relative := strings.CutPrefix(l.Path, l.Unentered)
	return !relative || slices.ContainsFunc(slices.Compact(earlier), func(dir string) bool {
		return len(s.expand(dir+operand)) > 0 || s.Spent != ""
	})
}
