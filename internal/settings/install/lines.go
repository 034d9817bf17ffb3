package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// lineFile is a text file of Vanzik's own name with an item on each line, such
// as Codex's rules. Other lines in it stay, and it goes with its last line.
type lineFile struct {
	session *Session
	kind    feature.Kind
	file    settingsedit.File
	// bom, lines joined by eol, and ending make up the file.
	bom, eol, ending string
	lines            []string
}

func (s *Session) lineFile(kind feature.Kind, path string) (*lineFile, error) {
	file, err := settingsedit.Read(path)
	if err != nil {
		return nil, err
	}
	data := file.Data
	if i := slices.IndexFunc(s.others, func(o other) bool { return o.change.File.Path == path }); i >= 0 {
		file, data = s.others[i].change.File, s.others[i].change.New
	}
	text := string(settingsedit.TrimBOM(data))
	l := &lineFile{session: s, kind: kind, file: file, bom: string(data[:len(data)-len(text)]), eol: "\n"}
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") && strings.Contains(text, "\r\n") {
		l.eol = "\r\n"
	}
	body, ended := strings.CutSuffix(text, l.eol)
	if ended || text == "" {
		l.ending = l.eol
	}
	if text != "" {
		l.lines = strings.Split(body, l.eol)
	}
	return l, nil
}

func (l *lineFile) items() [][]byte {
	items := make([][]byte, len(l.lines))
	for i, line := range l.lines {
		items[i] = feature.ToJSON(strings.TrimSpace(line))
	}
	return items
}

func (l *lineFile) add(items [][]byte) error {
	for _, item := range items {
		l.lines = append(l.lines, gjson.ParseBytes(item).Str)
	}
	l.save()
	return nil
}

func (l *lineFile) remove(indexes []any) error {
	if len(indexes) == 0 {
		return nil
	}
	var left []string
	for i, line := range l.lines {
		if !slices.Contains(indexes, any(i)) {
			left = append(left, line)
		}
	}
	l.lines = left
	l.save()
	return nil
}

func (l *lineFile) save() {
	change := settingsedit.Change{File: l.file, New: []byte(l.bom + strings.Join(l.lines, l.eol) + l.ending)}
	r := l.session.records[l.file.Path]
	if r.Undo == nil {
		r = record{Companion: &companionOf{Kind: l.kind}, Undo: &undo{Dirs: l.session.madeDirs(change)}}
	}
	if len(l.lines) == 0 {
		change = settingsedit.Change{File: l.file, Remove: true, RemoveDirs: r.Undo.Dirs}
		r.Undo = nil
	}
	l.session.setOther(other{change, &r})
}
