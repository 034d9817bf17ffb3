package install

import (
	"fmt"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/settingsedit"
)

// bridge plans the script that runs the file's hooks, for an agent that needs
// one. The script is there for as long as the file holds anyone's hook, so
// nothing has to be remembered of it. It comes and goes before the file changes,
// so that a rerun finishes the job after a kill.
func (f *File) bridge() (settingsedit.Plan, error) {
	bridged, ok := f.Agent.(agents.Bridged)
	if !ok {
		return nil, nil
	}
	if !f.Gained() && !f.Changed() {
		return nil, nil
	}
	bridge := bridged.Bridge(f.Path)
	script, err := settingsedit.Read(bridge.Path)
	if err != nil {
		return nil, err
	}
	if len(f.Hooks()) == 0 {
		return settingsedit.Plan{{File: script, Remove: true}}, nil
	}
	if !f.Gained() || bridge.Is(script.Data) {
		return nil, nil
	}
	if isStrangers := script.Exists && !f.read.Exists && f.record.Undo == nil; isStrangers {
		return nil, hint.Wrap(fmt.Errorf("%s is not Vanzik's, and Vanzik needs that name", bridge.Path), "rename the file, then run the command again")
	}
	return settingsedit.Plan{{File: script, New: []byte(bridge.Content)}}, nil
}
