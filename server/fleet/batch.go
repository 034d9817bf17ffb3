package fleet

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

const (
	mostInFlight  = 2 * api.MaxLimit // records
	mostUnwritten = 16 * api.MaxBody // bytes
	mostDecoded   = 3 * api.MaxBody  // bytes, as they were sent
	mostLogName   = 64               // bytes
	// tolerance is how far a laptop's clock may seem off, by a slow link, before its timestamps are corrected.
	tolerance = time.Minute
)

// postBatch appends a stretch of a laptop's log. The mark of how far that log has
// arrived moves in the same commit, and only from where the stretch begins: so
// each record arrives once and in order, whichever request or reply is lost.
func (s *Service) postBatch(r *http.Request, caller server.Caller) (any, error) {
	size := r.ContentLength
	if size < 0 || size > api.MaxBody {
		size = api.MaxBody
	}
	if err := s.reading.Acquire(r.Context(), size); err != nil {
		return nil, err
	}
	defer s.reading.Release(size)
	body, err := readBody(r, size)
	if err != nil {
		return nil, err
	}
	if err := s.decoding.Acquire(r.Context(), size); err != nil {
		return nil, err
	}
	defer s.decoding.Release(size)
	// The decoder of [server.ReadJSON] would be the largest cost of a record.
	var batch api.Batch
	if err := json.Unmarshal(body, &batch, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, server.Refuse(http.StatusBadRequest, "the body is not a batch: %.300v", err)
	}
	if batch.Records, err = recordsOf(batch, caller); err != nil {
		return nil, err
	}
	upload := store.NewUpload(caller.Tenant, caller.Key, batch)
	weight := int64(len(batch.Records))
	if err := s.writing.Acquire(r.Context(), weight); err != nil {
		return nil, err
	}
	defer s.writing.Release(weight)
	return s.srv.Store().Upload(upload)
}

// readBody reads a body that is expected to have size bytes.
func readBody(r *http.Request, size int64) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, api.MaxBody+1)); err != nil {
		return nil, server.Refuse(http.StatusBadRequest, "cannot read the body: %v", err)
	}
	if body.Len() > api.MaxBody {
		return nil, server.Refuse(http.StatusRequestEntityTooLarge, "the request is larger than %d bytes", api.MaxBody)
	}
	return body.Bytes(), nil
}

// recordsOf returns a batch's records as the log may hold them, timed by the server's clock.
func recordsOf(batch api.Batch, caller server.Caller) ([]api.Record, error) {
	switch {
	case batch.Log == "" || len(batch.Log) > mostLogName || strings.Contains(batch.Log, "\x00"):
		return nil, server.Refuse(http.StatusBadRequest, "log must be a name of 1 to %d bytes", mostLogName)
	case batch.After < 0 || batch.Through <= batch.After:
		return nil, server.Refuse(http.StatusBadRequest, "through must be greater than after, and after 0 or more")
	case len(batch.Records) > api.MaxLimit:
		return nil, server.Refuse(http.StatusBadRequest, "a batch has at most %d records", api.MaxLimit)
	}
	skew := time.Since(batch.SentAt)
	if batch.SentAt.IsZero() || skew.Abs() < tolerance {
		skew = 0
	}
	records := batch.Records
	for i, sent := range batch.Records {
		sent.Timestamp = sent.Timestamp.Add(skew)
		if sent.Timestamp.Unix() <= 0 {
			sent.Timestamp = time.Time{} // It gets the time of its arrival.
		}
		var err error
		if records[i], err = server.Reported(caller, sent); err != nil {
			return nil, server.Refuse(http.StatusBadRequest, "record %d: %v", i+1, err)
		}
		records[i].ByLaptop = true
	}
	return records, nil
}
