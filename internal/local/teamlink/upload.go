package teamlink

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

const (
	// A batch leaves a moment after its first record, when that call has been
	// answered, and then the next records have a while to gather.
	moment      = 50 * time.Millisecond
	gather      = time.Second
	sendTimeout = 30 * time.Second
	mostBytes   = api.MaxBody - 4<<10 // of a batch's records, as JSON
)

// progress says how much of the laptop's log the team has. The log itself is
// the queue, and the team's server has the last word on where it stands.
type progress struct {
	// Log names this run of sequence numbers to the team's server.
	Log string `json:"log"`
	// Acked is the last record that the server is known to have, and Sent the
	// last that it may have. Sent is saved before a batch leaves.
	Acked int64 `json:"acked"`
	Sent  int64 `json:"sent"`
}

// Sent returns the last record that the team's server has.
func (l *Link) Sent() int64 { return l.acked.Load() }

// resume reads the progress. What the log held before the laptop joined stays at home.
func (l *Link) resume(ctx context.Context) error {
	newest, err := l.store.Records(ctx, api.LocalTenant, api.Filter{Limit: 1})
	if err != nil {
		return err
	}
	var head int64
	if len(newest) > 0 {
		head = newest[0].Seq
	}
	l.head.CompareAndSwap(0, head)
	var p progress
	if err := l.opts.Team.Dir.ReadJSON(state.TeamProgressFile, &p); err != nil {
		l.opts.Log.Error("cannot tell which records the team has; sending only new ones", "error", err)
		p = progress{}
	}
	switch {
	case p.Log == "":
		p = newLog(head)
	case head < p.Sent: // The database has lost its end, and will use those numbers again.
		p = newLog(min(p.Acked, head))
	}
	l.save(p)
	return nil
}

func newLog(after int64) progress { return progress{Log: rand.Text(), Acked: after, Sent: after} }

// save goes on if the disk is full: the server refuses a batch that it has had.
func (l *Link) save(p progress) {
	l.progress = p
	l.acked.Store(p.Acked)
	if err := l.opts.Team.Dir.WriteJSON(state.TeamProgressFile, p); err != nil {
		l.opts.Log.Warn("cannot note which records the team has", "error", err)
	}
}

func (l *Link) keepSending(ctx context.Context, written <-chan struct{}) {
	sending := retrier{log: l.opts.Log, what: "send records to the team's server"}
	for sleep(ctx, moment) {
		err := l.flush(ctx)
		sleep(ctx, max(sending.after(err), gather))
		if err == nil {
			select {
			case <-written:
			case <-ctx.Done():
			}
		}
	}
}

// flush sends the records that the log has now.
func (l *Link) flush(ctx context.Context) error {
	select {
	case l.sending <- struct{}{}:
		defer func() { <-l.sending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for head := l.head.Load(); l.progress.Acked < head; {
		batch, err := l.nextBatch(ctx)
		if err != nil || batch.Through == batch.After {
			return err
		}
		// Records that are not for the team ride along with the next that are.
		if len(batch.Records) == 0 && batch.Through >= head {
			l.acked.Store(batch.Through)
			return nil
		}
		if err := l.send(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (l *Link) nextBatch(ctx context.Context) (api.Batch, error) {
	batch := api.Batch{Log: l.progress.Log, After: l.progress.Acked, Through: l.progress.Acked}
	records, err := l.store.Records(ctx, api.LocalTenant, api.Filter{After: batch.After, Ascending: true, Limit: api.MaxLimit})
	room := mostBytes
	for _, r := range records {
		if isForTeam(r) {
			room -= fit(&r) + len(",")
			if room < 0 {
				break
			}
			batch.Records = append(batch.Records, r)
		}
		batch.Through = r.Seq
	}
	return batch, err
}

// isForTeam leaves out the laptop's own upkeep, and what the team's server decided itself.
func isForTeam(r api.Record) bool {
	decided := r.Kind == api.KindCheck || r.Kind == api.KindGuard || r.Kind == api.KindTest
	return decided && !r.Forwarded && r.Result.Decision.Severity() > 0
}

// fit returns a record's size, after dropping most of its meta if no batch could
// hold it. Its other texts are short enough, as the log has cut them.
func fit(r *api.Record) int {
	data, _ := json.Marshal(r) // It was decoded from JSON.
	if len(data) < mostBytes {
		return len(data)
	}
	meta := r.Request.Meta
	r.Request.Meta = map[string]string{engine.MetaTransport: r.Transport, engine.MetaCwd: meta[engine.MetaCwd], "cut": "the rest was too large to send"}
	data, _ = json.Marshal(r)
	return len(data)
}

func (l *Link) send(ctx context.Context, batch api.Batch) error {
	p := l.progress
	sentBefore := p.Sent
	p.Sent = max(p.Sent, batch.Through)
	l.save(p)
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	batch.SentAt = time.Now()
	receipt, err := l.Upload(ctx, batch)
	switch {
	case err != nil:
		return err
	case !receipt.Accepted && receipt.Through > sentBefore:
		// These numbers were used before: the state folder is a copy, or came back from a backup.
		p = newLog(p.Acked)
	default:
		// Also after a reply that was lost, and when the server's own database went back in time.
		p.Acked = receipt.Through
	}
	l.save(p)
	return nil
}
