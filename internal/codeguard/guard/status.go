package guard

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// statusTimeout is how long the scanner has to answer.
const statusTimeout = 10 * time.Second

// Status says where the guard is installed, and whether it can run.
type Status struct {
	Scanner struct {
		Path    string `json:"path,omitempty"`
		Version string `json:"version,omitempty"`
		Error   string `json:"error,omitempty"`
	} `json:"scanner"`
	Index struct {
		Project string `json:"project"`
		Running bool   `json:"running"`
		Files   int    `json:"files"`
	} `json:"index"`
	Entries []Installation `json:"entries"`
}

// Installation is what one settings file holds of the guard.
type Installation struct {
	Agent       string       `json:"agent"`
	Scope       agents.Scope `json:"scope"`
	File        string       `json:"file"`
	CodeGuard   bool         `json:"code_guard"`
	ReadOutline bool         `json:"read_outline"`
	Skill       bool         `json:"skill"`
}

// StatusOf looks at every agent's settings, and at the scanner for the working
// directory. It also returns the reason for each file that cannot be read.
func StatusOf(ctx context.Context, s *install.Session) (status Status, unreadable []error) {
	status.Entries = []Installation{}
	for _, place := range s.Places(registry.All(), agents.Scopes()) {
		f, err := s.File(place)
		if err != nil {
			unreadable = append(unreadable, err)
			continue
		}
		e := Installation{Agent: place.Agent.Info().ID, Scope: place.Scope, File: place.Path, Skill: paths.Exists(SkillPath(place))}
		_, e.CodeGuard = f.Ours(feature.CodeGuard)
		_, e.ReadOutline = f.Ours(feature.ReadOutline)
		if e.CodeGuard || e.ReadOutline {
			status.Entries = append(status.Entries, e)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status.Index.Project = FindProject(".", ".", s.Host.Home).Root
	scanner, err := FindScanner(s.Dir(), s.Host.Env)
	status.Scanner.Path = scanner.Program
	if err == nil {
		status.Scanner.Version, err = scanner.Version(ctx)
	}
	if err != nil {
		status.Scanner.Error = err.Error()
	} else if answer, err := scanner.Ping(ctx, status.Index.Project); err == nil {
		status.Index.Running, status.Index.Files = true, answer.Files
	}
	return status, unreadable
}
