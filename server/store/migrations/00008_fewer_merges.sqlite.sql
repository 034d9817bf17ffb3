-- +goose Up
-- Merging eight segments at a time, and not four, rewrites each term a third less often.
INSERT INTO audit_terms (audit_terms, rank) VALUES ('usermerge', 8), ('crisismerge', 32);
