package doctor

import (
	"errors"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
	"github.com/vanzik/vanzik/internal/policy/upgrade"
)

// examineRules names what is written in the layers around dir, and is not in force.
func (x *examination) examineRules(dir string) {
	s := x.session
	source := layers.New(s.Dir(), s.Host.Home)
	if project := source.Project(dir); project != nil && project.Problem() != nil {
		c := Check{Subject: "project", Level: Problem, Message: project.Problem().Error(), Fix: "mend it; until then the project's last good rules are in force"}
		if fault, ok := errors.AsType[*engine.Error](project.Problem()); ok {
			c.Line = fault.Line
		}
		x.add(c)
	}
	if end, _ := layers.PausedUntil(s.Dir()); !end.IsZero() {
		x.add(Check{Subject: "policy", Level: Warning, Message: "holds are paused until " + end.Local().Format("Mon 15:04"), Fix: "run `vanzik resume`"})
	}
	if x.backend.policy == nil {
		return
	}
	warnings, _ := rulebook.Open(s.Host, s.Dir()).Review(dir) // A file that does not load has its own check.
	for _, w := range warnings {
		x.add(Check{Subject: "policy", Level: Warning, File: w.File, Line: w.Line, Message: w.Message, Fix: w.Suggestion})
	}
	if ids := upgrade.Outdated(x.backend.policy); len(ids) > 0 {
		x.add(Check{
			Subject: "policy", Level: Warning, File: s.Dir().Policy(), Fix: "run `vanzik policy upgrade`, which keeps your edits",
			Message: "it has its own copy of the built-in rules for " + strings.Join(ids, ", ") + ", so newer rules do not reach them",
		})
	}
}
