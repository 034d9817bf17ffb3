package teamlink

import (
	"context"
	"slices"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

// Backlog has the numbers of the records that a laptop had yet to send its team.
type Backlog struct {
	dir  state.Dir
	seqs []int64
}

// ReadBacklog asks the laptop's own server, which must be running.
func ReadBacklog(ctx context.Context, dir state.Dir) (Backlog, error) {
	b := Backlog{dir: dir}
	var p progress
	if err := dir.ReadJSON(state.TeamProgressFile, &p); err != nil || p.Log == "" {
		return b, err
	}
	own, err := dir.Endpoint(func(string) string { return "" })
	if err != nil {
		return b, err
	}
	for r, err := range client.New(own).Records(ctx, api.Filter{After: p.Acked, Ascending: true}) {
		if err != nil {
			return b, err
		}
		if isForTeam(r) {
			b.seqs = append(b.seqs, r.Seq)
		}
	}
	return b, nil
}

// Unsent counts those that the team still lacks. It needs no server.
func (b Backlog) Unsent() int {
	var p progress
	_ = b.dir.ReadJSON(state.TeamProgressFile, &p) // Without it, none counts as sent.
	sent, _ := slices.BinarySearch(b.seqs, p.Acked+1)
	return len(b.seqs) - sent
}
