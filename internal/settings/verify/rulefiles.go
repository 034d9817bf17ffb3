package verify

import (
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// handWritten returns the rules in the files beside the one that Vanzik writes, for an agent that loads them all.
func handWritten(t feature.Target, list func(dir string) []string, read func(file string) ([]byte, error)) []rule {
	reader, reads := t.Agent.(agents.RuleReader)
	permitter, permits := t.Agent.(agents.Permitter)
	if !reads || !permits {
		return nil
	}
	own, err := permitter.PermissionList(t.Host, agents.Project, agents.Deny)
	if err != nil {
		return nil
	}
	var rules []rule
	dir := filepath.Dir(own.File)
	for _, name := range list(dir) {
		at := agents.Location{File: filepath.Join(dir, name), Lines: true}
		if at.File == own.File {
			continue
		}
		text, _ := read(at.File) // One that cannot be read holds nothing.
		for _, p := range reader.ReadRules(name, text) {
			rules = append(rules, rule{feature.Permission{Permission: p}, settingsedit.Position{Line: 1}, at})
		}
	}
	return rules
}
