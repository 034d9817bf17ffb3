package auditlog

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

// Last prints the newest records that pass the filter, oldest first, and
// returns the sequence number of the last; 0 if there was none.
func Last(ctx context.Context, server *client.Client, filter api.Filter, emit Printer) (seq int64, err error) {
	var records []api.Record
	for r, err := range server.Records(ctx, filter) {
		if err != nil {
			return 0, err
		}
		records = append(records, r)
	}
	for _, r := range slices.Backward(records) {
		if err := emit(r); err != nil {
			return 0, err
		}
		seq = r.Seq
	}
	return seq, nil
}

// All prints every record that passes the filter, oldest first. It stops at the
// record that was the newest when it began, so a busy log cannot keep it going.
func All(ctx context.Context, server *client.Client, filter api.Filter, emit Printer) error {
	newest, err := server.Audit(ctx, api.Filter{Limit: 1}, 0)
	if err != nil || len(newest) == 0 {
		return err
	}
	filter.Ascending, filter.Before, filter.Limit = true, newest[0].Seq+1, 0
	for r, err := range server.Records(ctx, filter) {
		if err == nil {
			err = emit(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		if told = err != nil; told {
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
