package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/server/store"
)

// The most bytes of a field that are stored.
const (
	maxName = 256      // ids, and the like
	maxText = 16 << 10 // commands, paths and meta values
	// An approval keeps more, because a person must see all that they allow.
	maxHeldText = api.MaxBody
)

const maxMeta = 64 // entries

// newRecord returns a check as the audit log may hold it.
func newRecord(caller Caller, req engine.Request, d engine.Decision) api.Record {
	kind := api.KindCheck
	if api.IsTest(req) {
		kind = api.KindTest
	}
	req, d = redact(req, d, maxText)
	return api.Record{
		Kind: kind, AgentID: req.AgentID, SessionID: req.SessionID, Transport: clip(req.Meta[engine.MetaTransport], maxName),
		Request: req, Result: d, Key: caller.Key, Person: caller.Person,
	}
}

// redact masks a check's secrets, and cuts its texts to about most bytes.
func redact(req engine.Request, d engine.Decision, most int) (engine.Request, engine.Decision) {
	if req.Domain == "" && req.URL != "" {
		if address, err := url.Parse(req.URL); err == nil {
			req.Domain = strings.ToLower(address.Hostname())
		}
	}
	// What will be dropped is not worth masking, but a secret must not be cut in two.
	const margin = 4 << 10
	size := len(req.Command)
	req.Command = req.Command[:min(size, most+margin)]
	size -= len(req.Command)
	req, d = mask.Check(req, d)
	if size > 0 {
		req.Command = cut(req.Command, max(len(req.Command)-margin, 0), size)
	}
	for _, text := range [...]*string{&req.Path, &req.URL, &d.Reason, &d.Matched} {
		*text = clip(*text, most)
	}
	for _, name := range [...]*string{
		&req.Scope, &req.Action, &req.Domain, &req.AgentID, &req.SessionID, &req.ParentSessionID, &req.ApprovalID, &d.MatchedRule,
	} {
		*name = clip(*name, maxName)
	}
	delete(req.Meta, api.MetaWaits)
	for name, value := range req.Meta {
		req.Meta[name] = clip(value, most)
	}
	return req, d
}

func clip(s string, most int) string {
	// A laptop's record is cut already, and a second cut would miscount what is gone.
	const mostNote = 32
	isCut := len(s) <= most+mostNote && strings.HasSuffix(s, " more bytes]")
	if len(s) <= most || isCut {
		return s
	}
	return cut(s, most, 0)
}

// cut keeps the start of s, from which some bytes are gone already.
func cut(s string, keep, gone int) string {
	return fmt.Sprintf("%s… [%d more bytes]", strings.ToValidUTF8(s[:keep], ""), len(s)-keep+gone)
}

// record audits decisions that a caller made without the server.
func (s *Server) record(caller Caller, sent []api.Record) (added int, err error) {
	records := make([]api.Record, len(sent))
	for i, r := range sent {
		masked, err := Reported(caller, r)
		if err := cmp.Or(validate(r.Request), err); err != nil {
			return 0, refuse(http.StatusBadRequest, "record %d: %v", i+1, err)
		} else if r.Timestamp.Unix() <= 0 {
			return 0, refuse(http.StatusBadRequest, "record %d: timestamp is missing", i+1)
		}
		masked.Offline = true
		if masked.ID = clip(r.ID, maxName); r.ID == "" {
			masked.ID = s.store.Sum("offline", masked.Kind, masked.Timestamp.String(), s.fingerprint(caller, r.Request), r.Result.Reason)[:32]
		}
		records[i] = masked
	}
	for len(records) > 0 && err == nil {
		batch := records[:min(len(records), 100)]
		records = records[len(batch):]
		err = s.store.Write(caller.Tenant, func(tx *store.Tx) error {
			for _, r := range batch {
				if fresh, err := tx.AppendOnce(r); err != nil {
					return err
				} else if fresh {
					added++
				}
			}
			return nil
		})
	}
	return added, err
}

// prune removes a tenant's old records, and audits that it did.
func (s *Server) prune(ctx context.Context, tenant, by string, cutoff time.Time) (int64, error) {
	cutoff, err := s.spareUnsent(ctx, cutoff)
	if err != nil {
		return 0, err
	}
	removed, err := s.store.Prune(ctx, tenant, cutoff, false)
	if removed == 0 {
		return 0, err
	}
	// The record comes first, since giving the space back can take a while.
	defer func() {
		if err := s.store.Shrink(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("cannot give back the space of removed records", "error", err)
		}
	}()
	return removed, errors.Join(err, s.store.Write(tenant, func(tx *store.Tx) error {
		tx.Append(api.Record{
			Kind: api.KindRetention, Request: engine.Request{Scope: "audit", Action: "prune"},
			Result: engine.Decision{
				SchemaVersion: engine.SchemaVersion, Decision: engine.Allow, MatchedRule: "allow:audit:prune",
				Reason: fmt.Sprintf("%s removed %d records from before %s", by, removed, cutoff.UTC().Format(time.RFC3339)),
			},
		})
		return nil
	}))
}

// tidy removes what has outlived its use, in every tenant.
func (s *Server) tidy(ctx context.Context) {
	var keep time.Duration
	if s.opts.Retention != nil {
		keep = s.opts.Retention()
	}
	tenants, err := s.store.Tenants(ctx)
	for _, t := range tenants {
		err = errors.Join(err, s.store.Write(t.ID, func(tx *store.Tx) error {
			if err := noteRetention(tx, keep); err != nil {
				return err
			}
			return tx.Forget(tx.Now.Add(-grantTime))
		}))
		if keep > 0 {
			_, failed := s.prune(ctx, t.ID, "Retention", time.Now().Add(-keep))
			err = errors.Join(err, failed)
		}
	}
	if err != nil && ctx.Err() == nil {
		s.log.Warn("cannot remove old data", "error", err)
	}
}
