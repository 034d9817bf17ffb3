package install

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/settingsedit"
)

// excluded is Vanzik's part of a repository's info/exclude. Unlike .gitignore,
// that file is not itself committed.
var excluded = settingsedit.Section{Begin: "# BEGIN vanzik", End: "# END vanzik"}

// keepOutOfGit makes git ignore those of the files that lie in a repository.
func (s *Session) keepOutOfGit(files []string) ([]other, error) {
	patterns := map[string][]string{}
	for _, path := range files {
		if exclude, pattern := excludeFor(path); exclude != "" {
			patterns[exclude] = append(patterns[exclude], pattern)
		}
	}
	var changes []other
	for _, exclude := range slices.Sorted(maps.Keys(patterns)) {
		file, err := settingsedit.Read(exclude)
		if err != nil {
			return nil, err
		}
		body, _, err := excluded.Get(exclude, file.Data)
		if err != nil {
			return nil, err
		}
		for _, pattern := range patterns[exclude] {
			if !slices.Contains(strings.Split(body, "\n"), pattern) {
				body += pattern + "\n"
			}
		}
		data, err := excluded.Set(exclude, file.Data, body)
		if err != nil {
			return nil, err
		}
		changes = append(changes, other{settingsedit.Change{File: file, New: data}, &record{Excludes: true}})
	}
	return changes, nil
}

// excludeFor returns the exclude file of the repository around path, and the
// line that ignores path. Both are empty when git would not pick the file up.
func excludeFor(path string) (exclude, pattern string) {
	dir, below := filepath.Dir(path), filepath.Base(path)
	for !paths.Exists(dir) {
		dir, below = filepath.Dir(dir), filepath.Base(dir)+"/"+below
	}
	git := func(args ...string) (string, bool) {
		out, err := repo.Git(context.Background(), dir, args...).Output()
		return strings.TrimRight(string(out), "\r\n"), err == nil
	}
	prefix, inRepository := git("rev-parse", "--show-prefix")
	if !inRepository {
		return "", ""
	}
	if _, ignored := git("check-ignore", "--quiet", "--no-index", "--", below); ignored {
		return "", ""
	}
	exclude, _ = git("rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
	if strings.HasSuffix(path, BackupSuffix) {
		return exclude, "*" + BackupSuffix
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	return exclude, "/" + literal.Replace(prefix+below)
}

// Purge removes the backups that Vanzik made, and its lines in git's exclude files.
func (s *Session) Purge() error {
	for _, path := range slices.Sorted(maps.Keys(s.records)) {
		var section settingsedit.Section
		if r := s.records[path]; r.Excludes {
			section = excluded
		} else if path = r.Backup; path == "" {
			continue
		}
		file, err := settingsedit.Read(path)
		if err != nil {
			return err
		}
		change, err := removal(file, section, undo{})
		if err != nil {
			return err
		}
		s.Write(change)
	}
	return nil
}
