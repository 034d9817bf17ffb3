package rulebook

import (
	"github.com/vanzik/vanzik/internal/policy/upgrade"
)

// backupSuffix ends the name of the copy that an upgrade keeps of the old policy.
const backupSuffix = ".vanzik-backup"

// PlanUpgrade plans to make the policy's outdated blocks use packs, and returns their ids.
func (b *Book) PlanUpgrade() (*Edit, []string, error) {
	p, err := b.open("")
	if err != nil {
		return nil, nil, err
	}
	result, err := upgrade.Upgrade(b.File, p.user.New)
	if err != nil {
		return nil, nil, err
	}
	p.user.New, p.user.Backup, p.userEdited = result.Text, b.File+backupSuffix, len(result.Blocks) > 0
	return p.finish(&Edit{Notes: result.Notes}), result.Blocks, nil
}
