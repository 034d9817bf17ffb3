package rulebook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/settingsedit"
)

// PackState is a pack, and the agents that it judges.
type PackState struct {
	engine.Pack
	// State is "on" if it judges every agent that has a block, "off" if none, and else "some".
	State  string   `json:"state"`
	Agents []string `json:"agents"`
	// Switched has those of its rules that the user has switched by themselves.
	Switched map[string]bool `json:"switched,omitempty"`
}

// Packs lists the packs.
func (b *Book) Packs() ([]PackState, error) {
	_, policy, err := b.read()
	if err != nil {
		return nil, err
	}
	var all []PackState
	for _, pack := range engine.Packs() {
		s := PackState{Pack: pack, State: stateOf(policy, pack.Name), Switched: map[string]bool{}}
		s.Agents = slices.DeleteFunc(append([]string{}, policy.Agents()...), func(id string) bool { return !policy.PackOn(id, pack.Name) })
		for key, on := range policy.Switches() {
			if rule, ok := strings.CutPrefix(key, pack.Name+"/"); ok {
				s.Switched[rule] = on
			}
		}
		all = append(all, s)
	}
	return all, nil
}

func stateOf(policy *engine.Policy, key string) string {
	agents, on := judgedAgents(policy), 0
	for _, id := range agents {
		if policy.PackOn(id, key) {
			on++
		}
	}
	switch on {
	case len(agents):
		return engine.PackOn
	case 0:
		return engine.PackOff
	}
	return "some"
}

// PlanSwitch plans to switch packs, or single rules by their id or name, for every agent.
// Switching one back removes its line.
func (b *Book) PlanSwitch(names []string, on bool) (*Edit, error) {
	p, err := b.open("")
	if err != nil {
		return nil, err
	}
	wanted := engine.PackOff
	if on {
		wanted = engine.PackOn
	}
	for _, name := range names {
		keys, err := switchesFor(name)
		for _, key := range keys {
			if err == nil {
				err = p.flip(key, wanted)
			}
		}
		if fault, ok := errors.AsType[*engine.Error](err); ok {
			return nil, errors.New(fault.Message)
		} else if err != nil {
			return nil, err
		}
	}
	return p.finish(&Edit{}), nil
}

func (p *pages) flip(key, wanted string) error {
	if on, switched := p.policy.Switches()[key]; switched && on != (wanted == engine.PackOn) {
		err := p.change(false, func(name string, text []byte, section string) ([]byte, error) {
			return settingsedit.RemoveYAML(name, text, settingsedit.Path{section, "packs", key})
		})
		if err != nil {
			return err
		}
	}
	if _, switched := p.policy.Switches()[key]; switched || stateOf(p.policy, key) == wanted {
		return nil
	}
	return p.change(false, func(name string, text []byte, section string) ([]byte, error) {
		return settingsedit.AppendYAMLReversibly(name, text, []string{section, "packs"}, []byte(key+": "+wanted))
	})
}

// switchesFor returns the keys that a name stands for. Several packs may have a rule of one name.
func switchesFor(name string) ([]string, error) {
	var keys, known []string
	for _, pack := range engine.Packs() {
		if pack.Name == name {
			return []string{name}, nil
		}
		known = append(known, pack.Name)
		for _, r := range pack.Rules {
			short := r.ID[strings.LastIndexByte(r.ID, ':')+1:]
			key := pack.Name + "/" + short
			isNamed := name == r.ID || name == short || name == key
			if isNamed && !strings.HasPrefix(r.ID, "allow:") && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	if keys == nil {
		return nil, hint.Wrap(fmt.Errorf("there is no pack or built-in rule %q; %s", name, engine.Suggest(name, known)), "`vanzik policy packs NAME` lists a pack's rules")
	}
	return keys, nil
}
