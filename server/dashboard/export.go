package dashboard

import (
	"cmp"
	"net/http"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/export"
)

// getExport streams every record that passes the filter, oldest first, up to
// the one that was the newest when it began.
func (d dashboard) getExport(w http.ResponseWriter, r *http.Request, caller server.Caller) error {
	filter, err := api.ParseFilter(r.URL.Query())
	if err != nil {
		return &api.Error{Code: http.StatusBadRequest, Message: err.Error()}
	}
	format := cmp.Or(r.URL.Query().Get("format"), "jsonl")
	mediaType, known := map[string]string{"jsonl": "application/jsonl", "csv": "text/csv; charset=utf-8"}[format]
	if !known {
		return &api.Error{Code: http.StatusBadRequest, Message: "format must be jsonl or csv"}
	}
	filter = caller.Narrow(filter)
	filter.Ascending, filter.Limit, filter.Offset = false, 1, 0
	newest, err := d.srv.Store().Records(r.Context(), caller.Tenant, filter)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "no-store")
	write := export.JSONLines(w)
	if format == "csv" {
		write, err = export.CSV(w)
	}
	if err == nil && len(newest) > 0 {
		filter.Ascending, filter.Limit, filter.Before = true, api.MaxLimit, newest[0].Seq+1
		err = d.writeAll(r, caller.Tenant, filter, write)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // A broken connection, so that half a log cannot pass for all of it.
	}
	return nil
}

func (d dashboard) writeAll(r *http.Request, tenant string, page api.Filter, write export.Writer) error {
	for {
		records, err := d.srv.Store().Records(r.Context(), tenant, page)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			if err := write(record); err != nil {
				return err
			}
			page.After = record.Seq
		}
	}
}
