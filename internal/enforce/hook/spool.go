package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

// spoolDir holds one file for each call that was decided offline, until a server has audited it.
const spoolDir = "spool"

func spool(dir state.Dir, records []api.Record) error {
	if len(records) == 0 {
		return nil
	}
	data, err := json.Marshal(records)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir.Path(spoolDir), 0o700); err != nil {
		return err
	}
	// A server that reads the folder must not see half a file.
	name := dir.Path(spoolDir, fmt.Sprintf("%020d-%s", time.Now().UnixNano(), records[0].ID))
	if err := os.WriteFile(name, data, 0o600); err != nil {
		_ = os.Remove(name) // It may not have been made.
		return err
	}
	return os.Rename(name, name+".json")
}

// FlushSpool hands the spooled calls to a server, oldest first. Records carry
// ids, so it does no harm if two processes send the same file.
func FlushSpool(ctx context.Context, dir state.Dir, server api.Recorder) error {
	var unread error
	for _, name := range spooledFiles(dir) {
		path := dir.Path(spoolDir, name)
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // Another process has taken it.
		} else if err != nil {
			unread = err // It stays for the next round.
			continue
		}
		var records []api.Record
		if json.Unmarshal(data, &records) != nil {
			_ = os.Rename(path, path+".damaged") // It is kept, out of the way.
			continue
		}
		if err := server.Record(ctx, records); err != nil {
			return err
		}
		_ = os.Remove(path)
	}
	return unread
}

func spooledFiles(dir state.Dir) []string {
	names, _ := fs.Glob(os.DirFS(dir.Path(spoolDir)), "*.json") // The pattern is valid.
	return names
}

// Spooled returns the calls that hooks decided without a server, and that none has audited yet, oldest first.
func Spooled(dir state.Dir) []api.Record {
	var all []api.Record
	for _, name := range spooledFiles(dir) {
		var records []api.Record
		// A server may have just taken the file.
		if dir.ReadJSON(filepath.Join(spoolDir, name), &records) == nil {
			all = append(all, records...)
		}
	}
	return all
}

// flushSpoolBriefly is for callers that someone waits for: a server as it starts,
// and each hook of a machine that uses a team's server.
func flushSpoolBriefly(ctx context.Context, dir state.Dir, server api.Recorder) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	_ = FlushSpool(ctx, dir, server) // The next hook goes on.
}

func flushSpoolOften(ctx context.Context, dir state.Dir, server api.Recorder, log *slog.Logger) {
	// The second round is early, for hooks that gave up on the server just as it started.
	for pause := 2 * time.Second; ; pause = 30 * time.Second {
		if err := FlushSpool(ctx, dir, server); err != nil && ctx.Err() == nil {
			log.Warn("cannot audit the calls that were decided offline", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
