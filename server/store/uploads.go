package store

import (
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// Upload is a stretch of a laptop's log, ready to be written.
type Upload struct {
	tenant string
	from   markID
	batch  api.Batch
	// texts has the JSON of each record, without its Seq.
	texts   []string
	receipt api.Receipt
}

// markID names the mark of how far a log has arrived with one key.
type markID struct{ log, key string }

// NewUpload takes over a batch whose records are as the log may hold them. It
// encodes them now, since the one writer bounds how many a server can take.
func NewUpload(tenant, key string, batch api.Batch) *Upload {
	u := &Upload{tenant: tenant, from: markID{batch.Log, key}, batch: batch, texts: make([]string, len(batch.Records))}
	now := time.Now().UTC().Truncate(time.Microsecond)
	for i := range batch.Records {
		r := &batch.Records[i]
		r.Seq, r.TenantID = 0, tenant
		if r.Timestamp.IsZero() || r.Timestamp.After(now) {
			r.Timestamp = now
		}
		u.texts[i] = encode(r)
	}
	return u
}

// Upload appends the records and moves their log's mark, in one commit, if that
// mark stands where they begin or there is none. A laptop with a new key goes on
// from its old key's mark, which no other key can move.
func (s *Store) Upload(u *Upload) (api.Receipt, error) {
	err := s.Write(u.tenant, func(tx *Tx) error {
		tx.uploads = append(tx.uploads, u)
		return nil
	})
	return u.receipt, err
}

// flushUploads settles a transaction's uploads together, so that the round trips do not grow with their number.
func (tx *Tx) flushUploads() error {
	if len(tx.uploads) == 0 {
		return nil
	}
	marks, err := tx.loadMarks()
	if err != nil {
		return err
	}
	moved := map[markID]int64{}
	for _, u := range tx.uploads {
		if at, known := marks.of(u.from); known && at != u.batch.After {
			u.receipt = api.Receipt{Through: at}
			continue
		}
		u.receipt = api.Receipt{Accepted: true, Through: u.batch.Through}
		marks.set(u.from, u.batch.Through)
		moved[u.from] = u.batch.Through
		for i, text := range u.texts {
			tx.appendEncoded(&u.batch.Records[i], text)
		}
	}
	var rows [][]any
	for id, seq := range moved {
		rows = append(rows, []any{tx.tenant, id.log, id.key, seq})
	}
	return tx.insert(`INSERT INTO uploads`, rows, `ON CONFLICT (tenant, log, key_name) DO UPDATE SET seq = excluded.seq`)
}

// appendEncoded is [Tx.Append] for a record whose JSON lacks only its Seq.
func (tx *Tx) appendEncoded(r *api.Record, text string) {
	if r.Timestamp.After(tx.Now) { // The clock was put back meanwhile.
		tx.Append(*r)
		return
	}
	r.Seq = tx.chain.head.seq + 1
	tx.addToChain(r, `{"seq":`+strconv.FormatInt(r.Seq, 10)+","+text[len("{"):])
}

// marks has, by log and by key, how far a log has arrived.
type marks map[string]map[string]int64

// of returns a key's own mark, or else the furthest that another key has for the log.
func (m marks) of(id markID) (seq int64, known bool) {
	if own, ok := m[id.log][id.key]; ok {
		return own, true
	}
	for _, other := range m[id.log] {
		seq, known = max(seq, other), true
	}
	return seq, known
}

func (m marks) set(id markID, seq int64) {
	if m[id.log] == nil {
		m[id.log] = map[string]int64{}
	}
	m[id.log][id.key] = seq
}

// loadMarks reads the marks of the logs that the transaction has uploads from.
func (tx *Tx) loadMarks() (marks, error) {
	// Repeating names up to a power of two keeps the prepared statements few.
	params := make([]string, 1<<bits.Len(uint(len(tx.uploads)-1)))
	args := []any{tx.tenant}
	for i := range params {
		args = append(args, tx.uploads[i%len(tx.uploads)].from.log)
		params[i] = "$" + strconv.Itoa(len(args))
	}
	type mark struct {
		id  markID
		seq int64
	}
	rows, err := list(tx.querier, func(m *mark) []any { return []any{&m.id.log, &m.id.key, &m.seq} },
		`SELECT log, key_name, seq FROM uploads WHERE tenant = $1 AND log IN (`+strings.Join(params, ", ")+`)`, args...)
	all := marks{}
	for _, row := range rows {
		all.set(row.id, row.seq)
	}
	return all, err
}
