// Package upgrade turns blocks that hold copies of the built-in rules into
// blocks that use packs. It keeps the user's edits and comments, or changes nothing.
package upgrade

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/settingsedit"
)

//go:embed block-0.1.yaml
var oldBlock []byte

// group is one entry of a block's override: a scope with its lists.
type group = map[string]any

func oldGroups() []group {
	var groups []group
	_ = yaml.Unmarshal(oldBlock, &groups) // It is embedded, and tests read it.
	return groups
}

// block is what matters here of an agent's block, with aliases and merges followed.
type block struct {
	Mode     string `yaml:"override_mode"`
	Packs    any
	Override []group
}

func blocksOf(text []byte) (map[string]block, error) {
	var policy struct{ Agents map[string]block }
	err := yaml.Unmarshal(text, &policy)
	return policy.Agents, err
}

// Outdated returns the ids of the blocks that hold a copy of the built-in rules.
func Outdated(p *engine.Policy) []string {
	return slices.DeleteFunc(p.Agents(), func(id string) bool { return !p.CopiesCore(id) })
}

// Result is an upgraded policy.
type Result struct {
	Text []byte
	// Blocks are those that use packs now, and did not before.
	Blocks []string
	// Notes say which edits were kept, and which of the user's rules now come into force.
	Notes []string
}

// Upgrade returns a policy with its outdated blocks upgraded. The name is its file's, for messages.
func Upgrade(name string, text []byte) (Result, error) {
	before, err := engine.Load(name, text)
	if err != nil {
		return Result{}, err
	}
	u := upgrade{name: name, Result: Result{Text: text, Blocks: Outdated(before)}}
	for _, id := range inFileOrder(text, u.Blocks) {
		if err := u.block(id); err != nil {
			return Result{}, refusal(id, err)
		}
	}
	if len(u.Blocks) > 0 {
		u.Text = oldHeading().ReplaceAll(u.Text, nil)
	}
	after, err := engine.Load(name, u.Text)
	if err != nil {
		return Result{}, err
	}
	for _, id := range before.Agents() {
		if err := u.compare(before.Rules(id), after.Rules(id)); err != nil {
			return Result{}, refusal(id, err)
		}
	}
	return u.Result, nil
}

func refusal(id string, err error) error {
	return hint.Wrap(fmt.Errorf("cannot upgrade the block of %s: %w", id, err),
		"nothing was changed, and the policy works as before; to use packs, write `packs: [default]` in the block, and keep only your own rules there")
}

// oldHeading matches the comment that came with a block, and would be untrue.
func oldHeading() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ *# [\w ]+ may do anything but what is listed here\. MCP tools and the browser keep the base rules\.\r?\n`)
}

// inFileOrder puts a block before those that may be aliases of it.
func inFileOrder(text []byte, ids []string) []string {
	var policy struct{ Agents map[string]yaml.Node }
	_ = yaml.Unmarshal(text, &policy) // It has loaded.
	return slices.SortedFunc(slices.Values(ids), func(a, b string) int { return policy.Agents[a].Line - policy.Agents[b].Line })
}

type upgrade struct {
	name string
	Result
}

func (u *upgrade) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(u.Notes, text) {
		u.Notes = append(u.Notes, text)
	}
}

func (u *upgrade) block(id string) error {
	blocks, err := blocksOf(u.Text)
	b := blocks[id]
	switch {
	case err != nil:
		return err
	case b.Packs != nil:
		return nil // It is an alias of one that is done.
	case b.Mode != "replace":
		return errors.New("it is merged with the base rules, which a block with packs would loosen")
	}
	copies, without, err := u.compareBlock(id, b.Override)
	if err != nil {
		return err
	}
	if u.Text, err = settingsedit.AppendYAML(u.name, u.Text, []string{"agents", id}, newKeys(id, without)); err != nil {
		return err
	}
	// In a scope that the packs do not open, replace still has a meaning.
	if !slices.ContainsFunc(b.Override, func(g group) bool { return oldGroup(g["scope"]) == nil }) {
		copies = slices.Insert(copies, 0, settingsedit.Path{"override_mode"})
	}
	for _, path := range slices.Backward(copies) {
		if u.Text, err = settingsedit.RemoveYAML(u.name, u.Text, settingsedit.Path{"agents", id}.Child(path...)); err != nil {
			return err
		}
	}
	return nil
}

// newKeys returns the lines of today's block for an agent, and the rules that it is to be without.
func newKeys(id string, without []string) []byte {
	keys := "    packs: [default]\n"
	if text, ok := configs.Block(id); ok {
		_, keys, _ = strings.Cut(string(text), id+":\n")
	}
	if without != nil {
		keys += "    without: [" + strings.Join(without, ", ") + "]\n"
	}
	return []byte(keys)
}

func oldGroup(scope any) group {
	for _, g := range oldGroups() {
		if g["scope"] == scope {
			return g
		}
	}
	return nil
}

func items(g group, list string) []any {
	all, _ := g[list].([]any)
	return all
}

// compareBlock returns where a block has unchanged copies, in the order of the
// file, and the names of the old rules that the user has changed or removed.
func (u *upgrade) compareBlock(id string, groups []group) (copies []settingsedit.Path, without []string, err error) {
	unchanged := func(old group, list string, rule any) bool {
		return slices.ContainsFunc(groups, func(g group) bool {
			return g["scope"] == old["scope"] && slices.ContainsFunc(items(g, list), func(own any) bool { return reflect.DeepEqual(own, rule) })
		})
	}
	allowLists := map[any]int{}
	for _, g := range groups {
		if _, has := g["allow"]; has {
			allowLists[g["scope"]]++
		}
	}
	for _, old := range oldGroups() {
		if allowLists[old["scope"]] == 0 {
			return nil, nil, fmt.Errorf("it has no allow list for scope %s, where the packs allow all that they do not stop", old["scope"])
		}
		for _, list := range []string{"deny", "require_approval"} {
			for _, rule := range items(old, list) {
				if !unchanged(old, list, rule) {
					name := fmt.Sprint(rule.(map[string]any)["id"])
					without = append(without, name)
					u.note("%s: you changed or removed the rule %s, so the block goes without the packs' version", id, name)
				}
			}
		}
	}
	whole := 0
	for i, g := range groups {
		paths, all := copiesIn(g, allowLists[g["scope"]] == 1)
		if all {
			paths, whole = []settingsedit.Path{{}}, whole+1
		}
		for _, path := range paths {
			copies = append(copies, settingsedit.Path{"override", i}.Child(path...))
		}
	}
	if whole == len(groups) {
		copies = []settingsedit.Path{{"override"}}
	}
	return copies, without, nil
}

// copiesIn returns where one scope's entry has unchanged copies, and reports whether it has nothing else.
func copiesIn(g group, onlyAllowList bool) (paths []settingsedit.Path, all bool) {
	old, wholeLists := oldGroup(g["scope"]), 0
	for _, list := range []string{"deny", "require_approval"} {
		var found []settingsedit.Path
		for i, rule := range items(g, list) {
			if slices.ContainsFunc(items(old, list), func(original any) bool { return reflect.DeepEqual(original, rule) }) {
				found = append(found, settingsedit.Path{list, i})
			}
		}
		if found != nil && len(found) == len(items(g, list)) {
			found, wholeLists = []settingsedit.Path{{list}}, wholeLists+1
		}
		paths = append(paths, found...)
	}
	if old != nil && onlyAllowList && reflect.DeepEqual(g["allow"], old["allow"]) {
		paths, wholeLists = append(paths, settingsedit.Path{"allow"}), wholeLists+1
	}
	return paths, wholeLists > 0 && wholeLists == len(g)-1
}

// compare makes sure that an agent has lost no rule, and has gained no allow rule.
func (u *upgrade) compare(before, after []engine.RuleInfo) error {
	has := func(rules []engine.RuleInfo, r engine.RuleInfo) bool {
		return slices.ContainsFunc(rules, func(other engine.RuleInfo) bool {
			fromPack := other.Layer == engine.LayerPack && r.Verdict != engine.Allow
			return other.ID == r.ID && (other.Matches == r.Matches || fromPack)
		})
	}
	for _, r := range before {
		if !has(after, r) {
			return fmt.Errorf("it would lose the rule %s of line %d", r.ID, r.Line)
		}
	}
	for _, r := range after {
		switch {
		case has(before, r):
		case strings.HasPrefix(r.ID, "allow:"):
			return fmt.Errorf("it would gain the rule %s", r.ID)
		case r.Layer == engine.LayerPolicy && !strings.HasSuffix(r.ID, ":hook-settings"):
			u.note("your base rule %s, which `replace` hid, now applies to coding agents too", r.ID)
		}
	}
	return nil
}
