package auditlog

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

// Last prints the newest records that pass the filter, oldest first, or all of
// them if it has no limit. It holds only a page at a time, and stops at the record
// that was the newest when it began, so a busy log cannot keep it going. It
// returns the sequence number of the last; 0 if there was none.
func Last(ctx context.Context, server *client.Client, filter api.Filter, emit Printer) (seq int64, err error) {
	newest, err := server.Audit(ctx, api.Filter{Limit: 1}, 0)
	if err != nil || len(newest) == 0 {
		return 0, err
	}
	filter.Before = newest[0].Seq + 1
	if filter.Limit > 0 {
		firstLeftOut := filter
		firstLeftOut.Offset, firstLeftOut.Limit = filter.Limit, 1
		older, err := server.Audit(ctx, firstLeftOut, 0)
		if err != nil {
			return 0, err
		}
		if len(older) > 0 {
			filter.After = older[0].Seq
		}
	}
	filter.Ascending, filter.Limit = true, 0
	for r, err := range server.Records(ctx, filter) {
		if err == nil {
			err = emit(r)
		}
		if err != nil {
			return seq, err
		}
		seq = r.Seq
	}
	return seq, nil
}

// All is [Last] without a limit.
func All(ctx context.Context, server *client.Client, filter api.Filter, emit Printer) error {
	filter.Limit = 0
	_, err := Last(ctx, server, filter, emit)
	return err
}

// Follow prints the records after seq as they are written, until ctx ends. It
// outlasts a restart of the server, of which it tells lost.
func Follow(ctx context.Context, server *client.Client, filter api.Filter, seq int64, emit Printer, lost func(error)) error {
	filter.Ascending, filter.After, filter.Limit = true, seq, api.MaxLimit
	for told := false; ; {
		records, err := server.Audit(ctx, filter, 25*time.Second)
		refusal, refused := errors.AsType[*api.Error](err)
		switch {
		case ctx.Err() != nil:
			return nil
		case refused && refusal.Code < http.StatusInternalServerError:
			return err
		case err != nil && !told:
			lost(err)
		}
		told = err != nil
		if told {
			time.Sleep(500 * time.Millisecond)
		}
		for _, r := range records {
			if err := emit(r); err != nil {
				return err
			}
			filter.After = r.Seq
		}
	}
}
