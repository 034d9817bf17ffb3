package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/internal/local/state"
)

// examineSnapshots says how full the store is, and whether it can take more.
// Before the first snapshot there is nothing to say.
func examineSnapshots(ctx context.Context, d *Diagnosis, dir state.Dir) {
	if !paths.Exists(dir.Snapshots()) {
		return
	}
	config, _ := dir.Config() // The server's check reports a broken one.
	snapshots := store.Open(dir, config)
	c := Check{Subject: "undo", Level: OK}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := snapshots.Probe(ctx); err != nil {
		c.Level, c.File = Warning, dir.Snapshots()
		c.Message = fmt.Sprintf("no snapshot can be saved, so calls that destroy work are held: %v", err)
		c.Fix = "make room on the disk, and see that the folder is yours"
		d.add(c)
		return
	}
	list, _ := snapshots.List()
	c.Message = fmt.Sprintf("snapshots take %.1f of %d MB, and are kept for %d days; there are %d now",
		float64(snapshots.Size())/(1<<20), snapshots.MaxBytes>>20, snapshots.MaxAge/(24*time.Hour), len(list))
	d.add(c)
}
