package install

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
)

// Place is one of an agent's settings files.
type Place struct {
	Agent agents.Agent
	Scope agents.Scope
	Path  string
	// Project is the project's folder, in the project and local scopes.
	Project string

	// other is true for any but the agent's main file in the scope.
	other bool
}

// WithOtherFiles returns main, and the other files that its agent loads hooks from in that scope.
func WithOtherFiles(host agents.Host, main Place) []Place {
	places := []Place{main}
	if scattered, ok := main.Agent.(agents.Scattered); ok {
		for _, path := range scattered.OtherFiles(host, main.Scope) {
			place := main
			place.Path, place.other = path, true
			places = append(places, place)
		}
	}
	return places
}

// Place returns where an agent takes hooks in a scope.
func (s *Session) Place(agent agents.Agent, scope agents.Scope) (Place, error) {
	path, ok := agent.File(s.Host, scope)
	if !ok {
		return Place{}, fmt.Errorf("%s has no %s scope", agent.Info().Name, scope)
	}
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "~") && !paths.Exists(filepath.Dir(path)) {
		return Place{}, hint.Wrap(fmt.Errorf("the settings of %s would be %s, in a folder named ~", agent.Info().Name, path),
			"a shell does not expand ~ inside quotes; write $HOME in the variable that moves them")
	}
	place := Place{Agent: agent, Scope: scope, Path: path}
	if scope == agents.Project || scope == agents.Local {
		place.Project = s.Host.Dir
		if user, _ := agent.File(s.Host, agents.User); user == path || s.Host.Dir == s.Host.Home {
			return Place{}, hint.Wrap(fmt.Errorf("%s is your home folder, not a project", s.Host.Dir), "change to the project's folder, or use --scope user")
		}
	}
	return place, nil
}

// Places returns every file that some agents load hooks from in some scopes, once.
func (s *Session) Places(list []agents.Agent, scopes []agents.Scope) []Place {
	var places []Place
	for _, agent := range list {
		for _, scope := range scopes {
			main, err := s.Place(agent, scope)
			if err != nil {
				continue // The agent has no such scope, or this is no project.
			}
			for _, place := range WithOtherFiles(s.Host, main) {
				if !slices.ContainsFunc(places, func(had Place) bool { return had.Path == place.Path }) {
					places = append(places, place)
				}
			}
		}
	}
	return places
}

// Remembered lists the files that held something of Vanzik's when it last wrote to them.
func (s *Session) Remembered() []Place {
	var places []Place
	for _, path := range slices.Sorted(maps.Keys(s.records)) {
		r := s.records[path]
		if agent, ok := registry.Lookup(r.Agent); ok && r.Undo != nil && !r.isAway() {
			places = append(places, Place{Agent: agent, Scope: r.Scope, Path: path, Project: r.Project})
		}
	}
	return places
}

// Tilde shortens a path in the home folder.
func Tilde(host agents.Host, path string) string {
	if rest, ok := strings.CutPrefix(path, host.Home+string(filepath.Separator)); ok && host.Home != "" {
		return filepath.Join("~", rest)
	}
	return path
}
