package guard

import (
	_ "embed"
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

//go:embed SKILL.md
var skill string

// Options are what may be installed beside the guard's own hook.
type Options struct {
	Skill bool
	// Outline is ignored for an agent whose payload does not show a read's range.
	Outline bool
	// MinLines is 0 for the default.
	MinLines int
}

// Install plans an agent's entries.
func Install(s *install.Session, place install.Place, o Options) error {
	id := place.Agent.Info().ID
	if _, err := s.Put(place, feature.CodeGuardHook(id)); err != nil {
		return err
	}
	if _, ok := place.Agent.(agents.Reader); ok && o.Outline {
		if _, err := s.Put(place, feature.ReadOutlineHook(id, o.MinLines)); err != nil {
			return err
		}
	}
	if o.Skill {
		return s.PutCompanion(place, feature.CodeGuard, install.Companion{Path: SkillPath(place), Content: skill})
	}
	return nil
}

// SkillPath returns where the skill goes. Agents keep a skills folder beside
// their settings, or beside their folder of hooks.
func SkillPath(place install.Place) string {
	dir := filepath.Dir(place.Path)
	if filepath.Base(dir) == "hooks" {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "skills", "vanzik-guard", "SKILL.md")
}
