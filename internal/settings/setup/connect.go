// Package setup plans what the commands setup, connect and uninstall do.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

// Detected lists the agents that look installed.
func Detected(host agents.Host) []agents.Agent {
	return slices.DeleteFunc(registry.All(), func(a agents.Agent) bool { return !a.Detect(host) })
}

// connect plans an agent's firewall entry. With no mode, an entry that exists
// keeps its own, and a new one gets fallback.
func (c Connection) connect(s *install.Session, agent agents.Agent, fallback hookargs.Mode) error {
	place, err := s.Place(agent, c.Scope)
	if err != nil {
		return err
	}
	// If the file cannot be read, Put says so below, with the entry to add by hand.
	existing, _ := s.Ours(place, feature.Firewall)
	_, err = s.Put(place, feature.FirewallHook(agent.Info().ID, cmp.Or(c.Mode, existing.Mode(), fallback)))
	if err != nil || c.Scope != agents.Managed {
		return err
	}
	return PinManaged(s, place, c.Team)
}

// Rules is what became of the agents' blocks in the policy.
type Rules struct {
	File string
	// Created is true when there was no policy, and the starter is written.
	Created bool
	Added   []string
	// ByHand has the reason for each block that could not be added.
	ByHand map[string]error
}

// PlanBlocks plans the user's policy: the starter where there is none, and a
// block for each of the ids that has none.
func PlanBlocks(s *install.Session, ids ...string) (Rules, error) {
	return PlanBlocksIn(s, s.Dir().Policy(), ids)
}

// PlanBlocksIn is [PlanBlocks] for a policy in any file.
func PlanBlocksIn(s *install.Session, path string, ids []string) (Rules, error) {
	file, err := settingsedit.Read(path)
	if err != nil {
		return Rules{}, err
	}
	rules := Rules{File: path, Created: !file.Exists, ByHand: map[string]error{}}
	change := settingsedit.Change{File: file, New: file.Data, Backup: file.Path + install.BackupSuffix, Mode: 0o600}
	if rules.Created {
		change.New = configs.Starter()
	}
	policy, err := engine.Load(file.Path, change.New)
	if err != nil {
		return rules, hint.Wrap(err, "mend the policy, then run the command again; nothing was written")
	}
	unwritable := settingsedit.Plan{{File: file, New: []byte("probe")}}.Check()
	for _, id := range ids {
		if policy.HasAgent(id) {
			continue
		}
		data, err := policyfile.AddBlock(file.Path, change.New, id)
		if err = errors.Join(unwritable, err); err != nil {
			rules.ByHand[id] = fmt.Errorf("the rules for %s were not added to the policy: %w", id, err)
			continue
		}
		change.New, rules.Added = data, append(rules.Added, id)
	}
	s.Write(change)
	return rules, nil
}
