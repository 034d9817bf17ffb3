package verify

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// layers are some of an agent's files at one time, of which a later one overrides an earlier one.
type layers struct {
	*feature.Files
	paths []string
}

// values returns what the files have under some keys, in their order.
func (l layers) values(keys []string) []gjson.Result {
	var values []gjson.Result
	for _, path := range l.paths {
		if value := l.Get(agents.Location{File: path, Keys: keys}).JSON(); value != nil {
			values = append(values, gjson.ParseBytes(value))
		}
	}
	return values
}

// value returns the value that counts.
func (l layers) value(keys []string) gjson.Result {
	if values := l.values(keys); len(values) > 0 {
		return values[len(values)-1]
	}
	return gjson.Result{}
}

// items returns the items of a list, which add up over the files. Nil keys lead to none.
func (l layers) items(keys []string) []gjson.Result {
	if keys == nil {
		return nil
	}
	var items []gjson.Result
	for _, list := range l.values(keys) {
		items = append(items, list.Array()...)
	}
	return items
}

// expand returns the keys below parent, once for each key that the files have in the place of a "*".
func (l layers) expand(parent, keys []string) [][]string {
	star := slices.Index(keys, "*")
	if star < 0 {
		return [][]string{slices.Concat(parent, keys)}
	}
	parent = slices.Concat(parent, keys[:star])
	var all [][]string
	for _, path := range l.paths {
		for _, name := range l.Get(agents.Location{File: path, Keys: parent}).Keys() {
			all = append(all, l.expand(slices.Concat(parent, []string{name}), keys[star+1:])...)
		}
	}
	return all
}

// last returns the last file that has a value under some keys.
func (l layers) last(keys []string) (string, bool) {
	for _, path := range slices.Backward(l.paths) {
		if l.Get(agents.Location{File: path, Keys: keys}).JSON() != nil {
			return path, true
		}
	}
	return "", false
}

// filesOf returns the repository's files that may hold a safeguard, the weakest first.
func filesOf(t feature.Target, s agents.Safeguard) []string {
	var files []string
	for _, scope := range []agents.Scope{agents.Project, agents.Local} {
		if file, ok := t.Agent.(agents.Configurable).SettingsFile(t.Host, scope); ok {
			files = append(files, file)
		}
	}
	if len(files) == 0 || len(s.Files) == 0 {
		return files
	}
	var named []string
	for _, name := range s.Files {
		named = append(named, filepath.Join(filepath.Dir(files[0]), name))
	}
	return named
}

// weakerSafeguards compares the settings that the plugin can rank, and returns where they are.
func (r *run) weakerSafeguards(agent agents.Agent) (judged []agents.Location) {
	configurable, ok := agent.(agents.Configurable)
	if !ok {
		return nil
	}
	t := r.target(agent)
	for _, s := range configurable.Safeguards() {
		files := filesOf(t, s)
		before, now := layers{r.base.values, files}, layers{r.values, files}
		for _, keys := range slices.Concat(before.expand(nil, s.Keys), now.expand(nil, s.Keys)) {
			for _, file := range files {
				judged = append(judged, agents.Location{File: file, Keys: keys})
			}
			if isOfAbsentServer(t, now, keys) {
				continue
			}
			for _, change := range weakenings(s, keys, before, now) {
				file, isSet := now.last(keys)
				if !isSet {
					file, _ = before.last(keys)
				}
				message := fmt.Sprintf("`%s` %s in %s, so %s may do more unasked", feature.PathOf(keys), change, r.Base, agent.Info().Name)
				r.add(agent, permissionWidened, findings.Error, r.valuePlace(agents.Location{File: file, Keys: keys}), message, undoOrAccept)
			}
		}
	}
	return judged
}

// isOfAbsentServer reports whether keys lead into a server that the files lack. Its limits went with it.
func isOfAbsentServer(t feature.Target, l layers, keys []string) bool {
	client, ok := t.Agent.(agents.MCPClient)
	if !ok {
		return false
	}
	list, _ := client.ServerList(t.Host, t.Scope)
	isInServer := len(keys) > len(list.Keys)+1 && feature.HasPrefix(keys, list.Keys)
	return isInServer && !l.value(keys[:len(list.Keys)+1]).Exists()
}

// weakenings words each way in which the safeguard under some keys is weaker than it was.
func weakenings(s agents.Safeguard, keys []string, before, now layers) []string {
	was, is := before.value(keys), now.value(keys)
	switch {
	case s.Patterns:
		return weakerPatterns(s, keys, before, now)
	case s.Limits && !was.IsArray():
		return nil
	case s.Limits && !is.IsArray():
		return []string{"sets no limit, and was " + shown(was)}
	case s.Limits || s.EachItem < 0:
		return itemsNotIn(now.items(keys), before.items(keys), "has %s, which it lacked")
	case s.EachItem > 0:
		return itemsNotIn(before.items(keys), append(now.items(keys), now.items(s.Fallback)...), "lacks %s, which it had")
	case s.Strength[is.String()] < s.Strength[was.String()]:
		return []string{fmt.Sprintf("is %s, and was %s", shown(is), shown(was))}
	}
	return nil
}

func itemsNotIn(items, others []gjson.Result, format string) []string {
	var found []string
	for _, item := range items {
		if !slices.ContainsFunc(others, func(o gjson.Result) bool { return o.String() == item.String() }) {
			found = append(found, fmt.Sprintf(format, item.Raw))
		}
	}
	return found
}

func shown(value gjson.Result) string {
	if !value.Exists() {
		return "not set"
	}
	return value.Raw
}
