package engine

import (
	"slices"
	"strings"
	"sync"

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
		about.Rules = p.sets.infos()
		all = append(all, about)
	}
	return all
}

type pack struct {
	Pack
	sets ruleSets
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

// packsNamed parses side by side, since a hook without a server waits for it.
func packsNamed(names []string) []*pack {
	packs := make([]*pack, len(names))
	var parsing sync.WaitGroup
	for i, name := range names {
		parsing.Go(func() { packs[i] = packNamed(name) })
	}
	parsing.Wait()
	return packs
}

func loadPack(name string) *pack {
	data, _ := configs.Pack(name)
	l := newLoader("packs/"+name+".yaml", LayerPack)
	root, err := l.Document(data)
	mustLoad(err)
	f := l.complete(root, "a pack", packKeys, packKeys...)
	p := &pack{sets: l.ruleSets(f["rules"], "rules")}
	p.Name = name
	p.Description = l.Word(f["description"], "description")
	p.Default = l.Choice(f["default"], "default", []string{PackOn, PackOff, PackAlways})
	mustLoad(l.Err())
	return p
}

// mustLoad stops at a fault in the program's own YAML, all of which a test loads.
func mustLoad(err error) {
	if err != nil {
		panic(err)
	}
}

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
