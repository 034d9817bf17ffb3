-- The same as 00005_outcomes.sqlite.sql, which explains it.

-- +goose Up
TRUNCATE audit_terms;
DELETE FROM counts;
UPDATE sessions SET allowed = 0, held = 0, denied = 0;
DELETE FROM sessions WHERE id = 'vanzik-canary';
UPDATE chains SET indexed_seq = tail_seq;

ALTER TABLE approvals ADD COLUMN pieces TEXT NOT NULL DEFAULT 'null';
ALTER TABLE approvals ADD COLUMN diff TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN whole_note TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN revoked_at BIGINT NOT NULL DEFAULT 0;
