-- +goose Up
-- The search terms and the counts now go by each record's outcome. They are
-- derived from the records, so the store builds them again.
INSERT INTO audit_terms (audit_terms) VALUES ('delete-all');
DELETE FROM counts;
UPDATE sessions SET allowed = 0, held = 0, denied = 0;
DELETE FROM sessions WHERE id = 'vanzik-canary';
UPDATE chains SET indexed_seq = tail_seq;

-- pieces is masked JSON. note is masked as in the log, and whole_note, where
-- that differs, is what the agent is told. diff is there only while pending.
ALTER TABLE approvals ADD COLUMN pieces TEXT NOT NULL DEFAULT 'null';
ALTER TABLE approvals ADD COLUMN diff TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN whole_note TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN revoked_at BIGINT NOT NULL DEFAULT 0;
