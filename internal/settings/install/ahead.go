package install

import (
	"errors"
	"slices"

	"github.com/vanzik/vanzik/settingsedit"
)

// WriteAhead gives a file a first version, before any other file changes. Its
// last comes from [Session.Write]. A record of what is about to be added belongs
// there, so that a run that is killed leaves nothing behind that is unaccounted for.
func (s *Session) WriteAhead(change settingsedit.Change) { s.early = append(s.early, change) }

// applyAfter applies early, then plan. If plan fails, early is taken back.
func applyAfter(early, plan settingsedit.Plan) error {
	if len(early) == 0 {
		return plan.Apply()
	}
	var undo settingsedit.Plan
	for _, c := range early {
		undo = append(undo, settingsedit.Change{New: c.File.Data, Remove: !c.File.Exists, RemoveDirs: c.NewDirs()})
	}
	if err := early.Apply(); err != nil {
		return err
	}
	plan = slices.Clone(plan)
	for i, c := range early {
		written, err := settingsedit.Read(c.File.Path)
		if err != nil {
			return err
		}
		undo[i].File = written
		for j := range plan {
			if plan[j].File.Path == written.Path {
				plan[j].File = written
			}
		}
	}
	if err := plan.Apply(); err != nil {
		return errors.Join(err, undo.Apply())
	}
	return nil
}
