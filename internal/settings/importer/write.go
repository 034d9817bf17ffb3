package importer

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/settingsedit"
)

// write returns the manifest's text with the new declarations in it. All that it had stays as it is.
func (r *run) write(file settingsedit.File) ([]byte, error) {
	additions := r.additions()
	if isEmptyYAML(file.Data) {
		text, err := encode(additions)
		if len(file.Data) > 0 && !bytes.HasSuffix(file.Data, []byte("\n")) {
			text = append([]byte("\n"), text...)
		}
		return slices.Concat(file.Data, text), err
	}
	var old yaml.Node
	if err := yaml.Unmarshal(file.Data, &old); err != nil {
		return nil, err
	}
	return merge(file.Path, file.Data, nil, old.Content[0], additions)
}

func isEmptyYAML(data []byte) bool {
	root, err := new(strictyaml.Reader).Document(data)
	return root == nil && err == nil
}

// merge adds the entries of a mapping or list to the one that keys lead to, which is old.
func merge(name string, data []byte, keys []string, old, additions *yaml.Node) ([]byte, error) {
	fresh := &yaml.Node{Kind: additions.Kind}
	if additions.Kind == yaml.SequenceNode {
		fresh.Content = additions.Content
	}
	for i := 0; additions.Kind == yaml.MappingNode && i < len(additions.Content); i += 2 {
		key, value := additions.Content[i], additions.Content[i+1]
		had := child(old, key.Value)
		if had == nil {
			fresh.Content = append(fresh.Content, key, value)
			continue
		}
		var err error
		if data, err = merge(name, data, append(slices.Clone(keys), key.Value), had, value); err != nil {
			return nil, err
		}
	}
	if len(fresh.Content) == 0 {
		return data, nil
	}
	block, err := encode(fresh)
	if err != nil {
		return nil, err
	}
	return settingsedit.AppendYAML(name, data, keys, block)
}

// additions returns the new keys and declarations as one mapping.
func (r *run) additions() *yaml.Node {
	top := mapping()
	if len(r.m.Lines) == 0 {
		set(top, "version", plain("1"))
	}
	var ids []string
	for _, agent := range r.Agents {
		ids = append(ids, agent.Info().ID)
	}
	set(top, "agents", list(ids))
	if r.m.Scope != agents.Project && r.m.Lines["scope"] == 0 {
		set(top, "scope", text(string(r.m.Scope)))
	}
	for _, kind := range r.own {
		set(top, feature.Of(kind).Key, plain(strconv.FormatBool(r.m.Own[kind])))
	}
	if r.m.FailMode != hookargs.FailOpen && r.m.Lines["fail_mode"] == 0 {
		set(top, "fail_mode", text(string(r.m.FailMode)))
	}
	for _, h := range r.hooks {
		push(section(top, yaml.SequenceNode, feature.Of(feature.TeamHooks).Key), r.hookNode(h))
	}
	for _, row := range feature.All() {
		for _, d := range r.values {
			if d.Kind() == row.Kind {
				r.addValue(section(top, yaml.MappingNode, row.Key), d)
			}
		}
	}
	return top
}

func (r *run) addValue(under *yaml.Node, d feature.Declaration) {
	switch spec := d.Spec.(type) {
	case feature.Server:
		r.addServer(under, spec, d.Audience)
	case feature.Permission:
		item := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		set(item, string(spec.Action), text(spec.Target))
		set(item, "exact", flag(spec.Exact))
		// A rule in one agent's words stays that agent's when the manifest gains another.
		if spec.Action == feature.Native {
			set(item, "agents", list(d.Audience))
		} else {
			set(item, "agents", r.audience(d.Audience))
		}
		push(section(under, yaml.SequenceNode, string(spec.Decision)), item)
	case feature.Setting:
		under = section(under, yaml.MappingNode, d.Audience[0])
		for _, key := range spec.Keys[:len(spec.Keys)-1] {
			under = section(under, yaml.MappingNode, key)
		}
		set(under, spec.Keys[len(spec.Keys)-1], fromJSON(gjson.ParseBytes(spec.JSON)))
	}
}

func (r *run) addServer(under *yaml.Node, s feature.Server, audience feature.Audience) {
	// Where agents differ on a server, each version needs a key of its own.
	key, entry := s.Name, mapping()
	for child(under, key) != nil || slices.Contains(r.m.ServerKeys, key) {
		key += "-" + audience[0]
	}
	if key != s.Name {
		set(entry, "name", text(s.Name))
	}
	set(entry, "command", unlessEmpty(s.Command))
	set(entry, "args", list(s.Args))
	set(entry, "env", texts(s.Env))
	set(entry, "url", unlessEmpty(s.URL))
	if s.SSE {
		set(entry, "transport", text("sse"))
	}
	set(entry, "headers", texts(s.Headers))
	set(entry, "gateway", flag(s.Gateway))
	set(entry, "agents", r.audience(audience))
	set(under, key, entry)
}

func (r *run) hookNode(h manifest.Hook) *yaml.Node {
	item := mapping()
	set(item, "name", unlessEmpty(h.Name))
	set(item, "event", text(h.Event))
	set(item, "tools", unlessEmpty(string(h.Tools)))
	set(item, "matcher", unlessEmpty(h.Matcher))
	set(item, "command", text(h.Command))
	if h.Timeout%time.Second != 0 {
		set(item, "timeout", text(h.Timeout.String()))
	} else if h.Timeout > 0 {
		set(item, "timeout", text(fmt.Sprintf("%.0fs", h.Timeout.Seconds())))
	}
	set(item, "async", flag(h.Async))
	set(item, "agents", r.audience(h.Audience))
	return item
}

// audience is nil for a declaration that all the manifest's agents have.
func (r *run) audience(ids feature.Audience) *yaml.Node {
	if len(ids) == len(r.m.Agents) {
		return nil
	}
	return list(ids)
}

func texts(byName map[string]string) *yaml.Node {
	if len(byName) == 0 {
		return nil
	}
	n := mapping()
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		set(n, name, text(byName[name]))
	}
	return n
}

func fromJSON(v gjson.Result) *yaml.Node {
	switch {
	case v.IsObject():
		n := mapping()
		for key, member := range v.ForEach {
			set(n, key.Str, fromJSON(member))
		}
		return n
	case v.IsArray():
		n := &yaml.Node{Kind: yaml.SequenceNode}
		if len(v.Raw) < longList && !strings.Contains(v.Raw, "{") {
			n.Style = yaml.FlowStyle
		}
		for _, element := range v.Array() {
			push(n, fromJSON(element))
		}
		return n
	case v.Type == gjson.String:
		return text(v.Str)
	}
	return plain(v.Raw)
}
