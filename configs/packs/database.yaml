description: Dropping, emptying and resetting databases
default: on

rules:
  - scope: shell
    require_approval:
      - id: sql-drop
        sql: ["DROP *", "ALTER TABLE * DROP COLUMN *"]
        unless: &in-memory {args: [":memory:"]}
        message: &drops Drops it with all its data; dump it first, or rename it
      # The word COLUMN may be left out.
      - id: sql-drop
        sql: "ALTER TABLE * DROP *"
        unless: [*in-memory, &keeps-data {sql: "* DROP CONSTRAINT *|* DROP NOT NULL *|* DROP DEFAULT *|* DROP IDENTITY *|* DROP EXPRESSION *|* DROP INDEX *|* DROP KEY *|* DROP FOREIGN KEY *|* DROP PRIMARY KEY *|* DROP CHECK *"}]
        message: *drops
      - id: sql-truncate
        sql: "TRUNCATE *"
        unless: *in-memory
        message: &empties Deletes every row; dump the table first, or delete with a WHERE
      - {id: sql-delete-all, sql: "DELETE *", unless: [*in-memory, &narrowed {sql: "* WHERE *"}], message: *empties}
      - {id: sql-delete-all, sql: &always-true ["DELETE * WHERE 1 = 1", "DELETE * WHERE TRUE", "DELETE * WHERE 1"], unless: *in-memory, message: *empties}
      - {id: sql-update-all, sql: "UPDATE * SET *", unless: [*in-memory, *narrowed], message: &overwrites Overwrites a column in every row; add a WHERE}
      - id: redis-flush
        command: "redis-cli|valkey-cli|keydb-cli"
        sql: ["FLUSHALL*", "FLUSHDB*", "* FLUSHALL*", "* FLUSHDB*"]
        unless: {args: ["help|HELP|get|GET"]}
        message: &flushes Deletes every key; delete the ones that you mean with DEL
      - id: redis-flush
        command: &redis "redis-cli|valkey-cli|keydb-cli"
        args: &redis-deletes ["del|DEL|unlink|UNLINK"]
        piped_from: *redis
        message: &sweeps Deletes every key that a search finds; list them first, and name the ones that you mean
      - {id: redis-flush, command: *redis, args: *redis-deletes, pattern: "* $(*-cli *", message: *sweeps}
      - {id: redis-flush, command: etcdctl, args: [del], flags: ["prefix|from-key"], message: *flushes}
      - id: mongo-drop
        command: "mongosh|mongo"
        sql: ["*.dropDatabase (*", "*.drop (*", "*.deleteMany ( { } *", "*.deleteMany ( )*", "*.remove ( { } *"]
        message: *drops
      - {id: drop-database, command: "dropdb|pg_dropcluster", unless: &dry-run {flags: ["help|dry-run|pretend|version"]}, message: *drops}
      - {id: drop-database, command: "mysqladmin|mariadb-admin", args: [drop], message: *drops}
      - {id: drop-database, command: "turso|wrangler|pscale|neonctl|neon|influx", args: ["db|d1|database|databases|branches|projects|bucket", "destroy|delete"], unless: *dry-run, message: *drops}
      - {id: drop-database, command: "kafka-topics|kafka-topics.sh", flags: [delete], message: *drops}
      - {id: drop-database, command: firebase, args: ["database:remove"], unless: *dry-run, message: *drops}
      - {id: drop-database, command: bq, args: [rm], unless: *dry-run, message: *drops}
      - {id: restore-over, command: "pg_restore|mongorestore", flags: ["c|clean|drop"], unless: [*dry-run, {command: mongorestore, flags: [dryRun]}], message: Drops what is in the database before it restores; restore into a new one}
      - {id: restore-over, command: gcloud, args: [sql, backups, restore], unless: *dry-run, message: Replaces all data in the instance; restore into a new one}

      - id: database-reset
        command: "prisma|supabase|sqlx|diesel|dbmate|atlas|wp"
        args: ["migrate|db|database|schema", "reset|drop|clean"]
        unless: [*dry-run, {args: [migrate, "dev|add|new|diff"]}] # These take a migration's name.
        message: &resets Deletes all data in the database; add a migration instead, or dump it first
      - {id: database-reset, command: "prisma|drizzle-kit", args: ["db|push"], flags: ["force-reset|accept-data-loss|force"], unless: *dry-run, message: *resets}
      - {id: database-reset, command: supabase, args: [stop], flags: [no-backup], message: *resets}
      - id: database-reset
        command: "rails|rake|sequelize|sequelize-cli|artisan|sail|ace|typeorm*|mix|heroku|mikro-orm|payload"
        args:
          - "db:drop*|db:reset*|db:purge*|db:wipe|db:truncate*|db:migrate:reset|db:setup|db:setup:*|db:schema:load*|db:structure:load*|db:fixtures:load|schema:fresh|db:seed:replant|db:migrate:undo:all|schema:drop|ecto.drop|ecto.reset|pg:reset|migrat*:fresh|migrat*:refresh|migrat*:reset"
        unless: [*dry-run, {flags: ["env=test*"]}]
        message: *resets
      - {id: database-reset, command: "manage.py|django-admin|django", args: ["flush|reset_db|reset_schema"], unless: *dry-run, message: *resets}
      - {id: database-reset, command: "manage.py|django-admin|django", args: [migrate, zero], unless: [*dry-run, {flags: ["plan|fake"]}], message: *resets}
      - {id: database-reset, command: alembic, args: [downgrade, base], unless: {flags: [sql]}, message: *resets}
      - {id: database-reset, command: flask, args: [db, downgrade, base], unless: {flags: [sql]}, message: *resets}
      - {id: database-reset, command: mix, args: [do, "ecto.drop*|ecto.reset*"], message: *resets}
      - {id: database-reset, command: "mvn|mvnw|gradle|gradlew", args: ["flyway:clean|*flywayClean|liquibase:dropAll"], unless: *dry-run, message: *resets}
      - {id: database-reset, command: migrate, pattern: "* down -all", message: *resets}
      - {id: database-reset, command: "dotnet|dotnet-ef", pattern: "* database update 0 *", message: *resets}
      - {id: database-reset, command: "flyway|liquibase|dbmate|goose|migrate", args: ["clean|dropAll|drop-all|drop|reset"], unless: [*dry-run, {args: ["create|new"]}], message: *resets}
      - {id: database-reset, command: knex, args: ["migrate:rollback"], flags: [all], message: *resets}
      - {id: database-reset, command: "dotnet|dotnet-ef", args: [database, drop], unless: *dry-run, message: *resets}
      - {id: database-reset, command: "php|console|symfony", pattern: "* doctrine:*:drop*", message: *resets}
      - {id: database-reset, command: "php|console|symfony", pattern: "* doctrine:fixtures:load *", unless: {pattern: "* --append *"}, message: *resets}
      # Scripts and targets that are named for it.
      - id: database-reset
        command: "npm|pnpm|yarn|bun|make|just|task"
        args: [&reset-scripts "db?reset|db?reset:*|db?drop|db?drop:*|db?wipe|reset-db|reset_db|reset?database|drop?db|prisma:reset|supabase:reset|migrate:reset|migrate:fresh"]
        unless: [*dry-run, {words: "*:test"}, {words: "-n ..."}]
        message: *resets
      - {id: database-reset, command: "npm|pnpm|yarn|bun", args: [run, *reset-scripts], unless: {words: "run *:test"}, message: *resets}
      - {id: database-reset, command: "npm|pnpm|yarn|bun", pattern: "* --force-reset *", message: *resets}
      - {id: database-reset, command: "npm|pnpm|yarn|bun", pattern: "* --accept-data-loss *", message: *resets}

  - scope: mcp_tool
    require_approval:
      - {id: sql-drop, sql: ["DROP TABLE *", "DROP DATABASE *", "DROP SCHEMA *", "DROP *VIEW *", "DROP INDEX *", "DROP OWNED *", "ALTER TABLE * DROP COLUMN *"], message: *drops}
      - {id: sql-drop, sql: "ALTER TABLE * DROP *", unless: *keeps-data, message: *drops}
      - {id: sql-truncate, sql: "TRUNCATE *", message: *empties}
      - {id: sql-delete-all, sql: "DELETE FROM *", unless: *narrowed, message: *empties}
      - {id: sql-delete-all, sql: *always-true, message: *empties}
      - {id: sql-update-all, sql: "UPDATE * SET * = *", unless: *narrowed, message: *overwrites}
