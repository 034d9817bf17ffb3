package engine

import (
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/configs"
)

// What a pack's rule may say that it guards.
const (
	guardsVanzik = "vanzik" // no switch, exception or pause lifts the rule
	guardsKeys   = "keys"   // no project's exception lifts the rule
)

// The values of [Pack.Default].
const (
	PackOn     = "on"     // a block gets the pack with "packs: [default]"
	PackOff    = "off"    // a block must name the pack, or the user switch it on
	PackAlways = "always" // the pack judges every agent, under every policy
)

const (
	// defaultPacks stands in a block for the packs that are on by default.
	defaultPacks = "default"
	// corePack is tried before the others, so that its ids name what it matches.
	corePack = "core"
	// selfPack is the one pack whose default is [PackAlways].
	selfPack = "self"
	// agentSettings stands in a list of paths for those that the built-in blocks protect.
	agentSettings = "<agent-settings>"
)

var packKeys = []string{"description", "default", "rules"}

// Pack describes a named set of built-in rules.
type Pack struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Default     string     `json:"default"`
	Rules       []RuleInfo `json:"rules"`
}

// Packs lists the built-in packs, in the order in which they are tried.
func Packs() []Pack {
	var all []Pack
	for _, p := range packsNamed(packNames()) {
		about := p.Pack
		about.Rules = p.sets().infos()
		all = append(all, about)
	}
	return all
}

type pack struct {
	Pack
	scopes lazySets
}

// sets returns the pack's rules of all scopes.
func (pk *pack) sets() ruleSets { return pk.scopes.all() }

// outline is what is known of a pack before it is parsed.
type outline struct {
	isOff  bool // its default is [PackOff]
	scopes []string
}

// packOutlines spares a call the packs that have no rule for it. A test holds
// it to the packs' files.
var packOutlines = map[string]outline{
	corePack:   {scopes: []string{ScopeFilesystem, ScopeNetwork, ScopeShell}},
	"database": {scopes: []string{ScopeMCPTool, ScopeShell}},
	"files":    {scopes: []string{ScopeFilesystem, ScopeShell}},
	"git":      {scopes: []string{ScopeShell}},
	"infra":    {scopes: []string{ScopeShell}},
	"publish":  {scopes: []string{ScopeShell}},
	"secrets":  {scopes: []string{ScopeFilesystem, ScopeShell}},
	selfPack:   {scopes: []string{ScopeFilesystem, ScopeShell}},
	"strict":   {scopes: []string{ScopeFilesystem, ScopeShell}, isOff: true},
	"system":   {scopes: []string{ScopeShell}, isOff: true},
}

func packNames() []string {
	others := slices.DeleteFunc(configs.Packs(), func(name string) bool { return name == corePack })
	return append([]string{corePack}, others...)
}

// packCache holds a func() *pack for each name. A pack is parsed when it is
// first needed, and its rules are then shared by all policies.
var packCache sync.Map

func packNamed(name string) *pack {
	load, known := packCache.Load(name)
	if !known {
		load, _ = packCache.LoadOrStore(name, sync.OnceValue(func() *pack { return loadPack(name) }))
	}
	return load.(func() *pack)()
}

// packsNamed parses packs and compiles their rules of some scopes. It does so
// side by side, since a hook without a server waits for it.
func packsNamed(names []string, scopes ...string) []*pack {
	packs := make([]*pack, len(names))
	var parsing sync.WaitGroup
	for i, name := range names {
		parsing.Go(func() {
			packs[i] = packNamed(name)
			for _, scope := range scopes {
				packs[i].scopes.get(scope)
			}
		})
	}
	parsing.Wait()
	return packs
}

// loadPack parses a pack. The rules of a scope are compiled on first use.
func loadPack(name string) *pack {
	data, _ := configs.Pack(name)
	file := "packs/" + name + ".yaml"
	l := newLoader(file, LayerPack)
	root, err := l.Document(data)
	mustLoad(err)
	f := l.complete(root, "a pack", packKeys, packKeys...)
	p := &pack{scopes: lazySets{}}
	p.Name = name
	p.Description = l.Word(f["description"], "description")
	p.Default = l.Choice(f["default"], "default", []string{PackOn, PackOff, PackAlways})
	entries := map[string][]*yaml.Node{}
	for _, entry := range l.List(f["rules"], "rules") {
		scope := l.scope(l.complete(entry, "an entry of rules", scopeKeys, "scope")["scope"])
		entries[scope] = append(entries[scope], entry)
	}
	mustLoad(l.Err())
	for scope, ofScope := range entries {
		p.scopes[scope] = sync.OnceValue(func() *ruleSet {
			l := newLoader(file, LayerPack)
			sets := l.ruleSets(&yaml.Node{Kind: yaml.SequenceNode, Content: ofScope}, "rules")
			mustLoad(l.Err())
			return sets[scope]
		})
	}
	return p
}

// mustLoad stops at a fault in the program's own YAML, all of which a test loads.
func mustLoad(err error) {
	if err != nil {
		panic(err)
	}
}

// coreRule returns the core pack's denial or hold with an id, or nil.
func coreRule(id string) *rule { return packNamed(corePack).sets().refusal(id) }

// name returns the last part of the rule's id.
func (r *rule) name() string { return strings.TrimPrefix(r.id, r.prefix) }

// The built-in policies are loaded on first use. These are not sync.OnceValue
// because the loader refers to them in turn.
var (
	settingsOnce, starterOnce sync.Once
	settingsPaths             []pathPattern
	starterBase               map[string]bool
)

// builtInSettings returns the paths that the built-in blocks protect.
func builtInSettings() []pathPattern {
	settingsOnce.Do(func() {
		for _, id := range configs.Agents() {
			data, _ := configs.Block(id)
			p, err := Load(id+".yaml", data)
			mustLoad(err)
			settingsPaths = append(settingsPaths, p.blocks[id].protect...)
		}
	})
	return settingsPaths
}

// isStarters reports whether a denial or hold is one of the starter's base
// rules, unchanged. All others are the user's own.
func isStarters(r *rule) bool {
	starterOnce.Do(func() {
		p, err := Load("starter.yaml", configs.Starter())
		mustLoad(err)
		starterBase = map[string]bool{}
		for _, r := range p.base.refusals() {
			starterBase[r.id+" "+r.describe()] = true
		}
	})
	return starterBase[r.id+" "+r.describe()]
}
