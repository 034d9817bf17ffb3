package engine

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// observed returns what the request says of the caller's disk.
func (j *judge) observed() *disk {
	if j.disk == nil {
		j.disk = diskOf(j.req)
	}
	return j.disk
}

// maxMatches is the most files of globs that one decision judges.
const maxMatches = 250_000

// file judges a path under each of its names: as it is written, as the files
// that it takes in if it is a glob, and as what those lead to.
func (j *judge) file(s subject, f shell.File, needsAllow bool) {
	j.observed()
	p := j.at.abs(f.Path)
	j.names(s, f, p, needsAllow)
	if !f.Glob {
		return
	}
	if j.matches > maxMatches {
		j.at.tooCostly = p
		return
	}
	f.Glob = false
	for _, match := range j.disk.matches(p) {
		j.matches++
		j.names(s, f, j.at.abs(match), needsAllow)
	}
}

func (j *judge) names(s subject, f shell.File, p string, needsAllow bool) {
	clean := path.Clean(p)
	if j.at.cwd == unknownCwd && strings.HasPrefix(p, unknownCwd) && !strings.HasPrefix(clean, unknownCwd) {
		f.Unknown = true // It climbs out of a folder that is not known.
	}
	check := func(name string, links map[string]string, needsAllow bool) {
		target := display(clean)
		if name != clean {
			target += " -> " + display(name)
		}
		if f.Listing {
			// What is shown is the names in the folder, not the file of that name.
			name = path.Join(name, "\x00")
		}
		folded := foldName(name)
		if strings.Contains(folded, `\`) {
			folded = path.Clean(strings.ReplaceAll(folded, `\`, "/"))
		}
		s.file = &file{path: name, folded: folded, bytes: bytesOf(folded), glob: f.Glob, tree: f.Tree, vague: f.Unknown, at: &j.at, links: links}
		j.weigh(&s, s.losses)
		j.check(&s, target, needsAllow)
	}
	check(clean, nil, needsAllow)
	if other := j.at.secondName(clean); other != "" {
		check(path.Clean(other), nil, false)
	}
	leads := []string{clean}
	if links := j.disk.Links; links != nil {
		// Some agents fold ".." before they follow links; the kernel does it after.
		for _, name := range [...]string{resolve(p, lookup(links)), resolve(clean, lookup(links))} {
			if !slices.Contains(leads, name) {
				leads = append(leads, name)
				check(name, links, needsAllow)
			}
		}
	}
	if j.disk.Moved == nil {
		return
	}
	for _, actual := range slices.Sorted(maps.Keys(j.disk.Moved)) {
		for _, name := range leads {
			if rest, ok := cutDir(name, actual, true); ok {
				check(path.Join("/", j.disk.Moved[actual], rest), nil, false)
			}
		}
	}
}
