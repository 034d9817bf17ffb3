-- +goose Up
ALTER TABLE keys ADD COLUMN person TEXT NOT NULL DEFAULT '';
ALTER TABLE keys ADD COLUMN unconfirmed BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE keys ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE keys ADD COLUMN expires_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX keys_person ON keys (tenant, person);

CREATE TABLE invites (
    tenant     TEXT NOT NULL,
    id         TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    person     TEXT NOT NULL,
    uses       BIGINT NOT NULL,
    used       BIGINT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- A person whom the identity provider vouched for. Tokens refer to hash as they do to a key's.
CREATE TABLE sign_ins (
    hash       TEXT PRIMARY KEY,
    tenant     TEXT NOT NULL,
    person     TEXT NOT NULL,
    role       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The last report that came with each hook key, as JSON.
CREATE TABLE laptops (
    tenant   TEXT NOT NULL,
    key_name TEXT NOT NULL,
    report   TEXT NOT NULL,
    seen_at  BIGINT NOT NULL,
    PRIMARY KEY (tenant, key_name)
);

-- How far each laptop's log has arrived, by the laptop's own sequence numbers.
CREATE TABLE uploads (
    tenant   TEXT NOT NULL,
    log      TEXT NOT NULL,
    key_name TEXT NOT NULL,
    seq      BIGINT NOT NULL,
    PRIMARY KEY (tenant, log, key_name)
);

-- shared marks a text of the server's own policy file. replaces is the version
-- that the file had when a request, and not an editor, changed it.
CREATE TABLE policy_versions (
    tenant     TEXT NOT NULL,
    number     BIGINT NOT NULL,
    version    TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    note       TEXT NOT NULL,
    shared     BOOLEAN NOT NULL,
    replaces   TEXT NOT NULL,
    policy     TEXT NOT NULL,
    PRIMARY KEY (tenant, number)
);

CREATE TABLE trials (
    tenant     TEXT PRIMARY KEY,
    version    TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    policy     TEXT NOT NULL
);
