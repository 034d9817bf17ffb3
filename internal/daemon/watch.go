package daemon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/server/store"
)

// watchEvery is how often the server looks at the files that it depends on.
const watchEvery = time.Second

var errFolderGone = errors.New("the server's lock or its folder was removed")

// every calls look after each period, until ctx ends.
func every(ctx context.Context, period time.Duration, look func()) {
	for tick := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			look()
		}
	}
}

// isPersonal reports whether the database is one person's, who is better served
// by an empty log than by no server.
func isPersonal(opts Options, at *address) bool { return at.local && opts.Database == "" }

// setAside makes room for a new personal database. A team's is left to its operator.
func setAside(opts Options, at *address, damage error) error {
	if !isPersonal(opts, at) {
		return hint.Wrap(fmt.Errorf("the database is damaged: %w", damage),
			"put back a backup; or save what is left with `sqlite3 FILE .recover`; or move the file away, with its -wal and the audit-*.anchor in %s, to start without the old records, tenants and keys", opts.Dir)
	}
	name := opts.Dir.DamagedDatabase(time.Now())
	if err := store.SetAside(store.Options{Database: opts.Dir.Database(), AnchorDir: string(opts.Dir)}, name); err != nil {
		return fmt.Errorf("the database is damaged (%w), and cannot be set aside: %w", damage, err)
	}
	opts.Log.Error("the database is damaged, so it was set aside and a new audit log begins", "kept_as", name, "error", damage)
	return nil
}
