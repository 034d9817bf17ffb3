package doctor

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/server/mask/token"
)

const stateDrifted = "differs from the manifest"

// declaredRows returns a row for each kind of value that the project's manifest declares for an agent.
func declaredRows(s *install.Session, agent agents.Agent) []Row {
	m, err := manifest.Load(filepath.Join(s.Host.Dir, manifest.FileName))
	if err != nil || !m.Has(agent) {
		return nil // The doctor names a manifest's faults.
	}
	t, files := s.Target(agent, m.Scope), &feature.Files{Read: agents.ReadSettings}
	var rows []Row
	for _, r := range m.Render(t) {
		if r.Err != nil {
			continue
		}
		at := r.Values[0].At
		i := slices.IndexFunc(rows, func(row Row) bool { return row.Hook == r.Kind() })
		if i < 0 {
			i, rows = len(rows), append(rows, Row{Agent: agent.Info().ID, Hook: r.Kind(), Scope: m.Scope, File: at.File, State: stateActive})
		}
		if !files.HoldsAll(t, r.Values) {
			rows[i].State = stateDrifted
			rows[i].causes = append(rows[i].causes, Check{
				Subject: rows[i].Agent, Hook: r.Kind(), Scope: m.Scope, Level: Warning, State: stateDrifted, File: at.File, Line: files.Position(at).Line,
				Message: token.Hide(fmt.Sprintf("%s, which the manifest declares, is missing or differs", r.Spec)), Fix: "run `vanzik apply`",
			})
		}
	}
	return rows
}

// declaredValues reports the first value of each kind that is not as the manifest declares it.
func (x *examination) declaredValues(agent agents.Agent) {
	for _, row := range declaredRows(x.session, agent) {
		if len(row.causes) == 0 {
			continue
		}
		c := row.causes[0]
		if more := len(row.causes) - 1; more > 0 {
			c.Message += fmt.Sprintf(", and so are %d more", more)
		}
		x.add(c)
	}
}
