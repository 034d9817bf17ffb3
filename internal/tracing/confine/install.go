package confine

import (
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

// instructions are only guidance: they save an agent its first refusal.
const instructions = "## Reading code\n\n" +
	"Read and search this repository only with `vanzik vr`, which records what you look at.\n" +
	"Run `vanzik vr doc` first. Pin what you conclude to the lines with `vanzik vr note`.\n"

func instructionsFile(h agents.Host) install.Companion {
	return install.Companion{
		Path:    filepath.Join(h.Dir, "AGENTS.md"),
		Section: settingsedit.Section{Begin: "<!-- BEGIN vanzik confine -->", End: "<!-- END vanzik confine -->"},
		Content: instructions,
	}
}

func projectOf(h agents.Host, agent Agent, strict bool) agents.ProjectConfinement {
	return agent.ConfineProject(h, agents.Commands{Reader: readerCommand(), Forbidden: forbidden(strict), Reason: pointer})
}

// Options say how to confine an agent in a project.
type Options struct {
	Scope  agents.Scope
	Strict bool
	// Instructions adds a section to AGENTS.md.
	Instructions bool
}

// Install plans the confinement of an agent in the session's project.
func Install(s *install.Session, agent Agent, o Options) error {
	place, err := s.Place(agent, o.Scope)
	if err != nil {
		return err
	}
	if _, err := s.Put(place, hookFor(agent, o.Strict)); err != nil {
		return err
	}
	project := projectOf(s.Host, agent, o.Strict)
	if project.Item != "" {
		if err := s.PutItem(place, feature.Confine, project.ListKeys, project.Item); err != nil {
			return err
		}
	}
	if project.File != "" {
		if err := s.PutCompanion(place, feature.Confine, install.Companion{Path: project.File, Content: project.Content}); err != nil {
			return err
		}
	}
	if o.Instructions {
		return s.PutCompanion(place, feature.Confine, instructionsFile(s.Host))
	}
	return nil
}

// Uninstall plans the removal of all that [Install] adds for some agents, and
// returns those that were confined.
func Uninstall(s *install.Session, list []Agent) (released []Agent, err error) {
	var leftovers []install.Companion
	anyLeft := false
	for _, agent := range Agents() {
		chosen := slices.ContainsFunc(list, func(a Agent) bool { return a.Info().ID == agent.Info().ID })
		found := false
		for _, scope := range []agents.Scope{agents.Project, agents.Local} {
			place, err := s.Place(agent, scope)
			if err != nil {
				continue // The agent has no such file, so it holds nothing.
			}
			if chosen {
				removed, err := s.RemoveOurs(place, feature.Confine)
				if err != nil {
					return nil, err
				}
				found = found || removed
			} else if f, err := s.File(place); err == nil {
				_, confined := f.Ours(feature.Confine)
				anyLeft = anyLeft || confined
			}
		}
		if found {
			released = append(released, agent)
		}
		if file := projectOf(s.Host, agent, false).File; chosen && file != "" {
			leftovers = append(leftovers, install.Companion{Path: file})
		}
	}
	if !anyLeft {
		leftovers = append(leftovers, instructionsFile(s.Host))
	}
	// In a fresh clone these came with the repository, and nothing is remembered of them.
	for _, c := range leftovers {
		if err := s.RemoveCompanion(c); err != nil {
			return nil, err
		}
	}
	return released, nil
}
