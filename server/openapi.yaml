openapi: 3.0.3
info:
  title: Vanzik
  version: v1
  description: >
    Decides, holds and audits the tool calls of AI agents. x-role says who may use an
    operation besides the tenant's admins: hook; viewer (and approvers); member (and approvers);
    anyone (with a named key, or signed in); admin (nobody else). With operator, only the server's
    own admin key may. Hook keys and members get only their own calls.
  license: {name: Apache-2.0}
servers:
  - url: /v1
    description: The tenant "local".
  - url: /v1/t/{tenant}
    variables: {tenant: {default: local}}
security: [{key: []}]

paths:
  /check:
    post:
      operationId: check
      summary: Decide and audit a request, or spend an approval
      description: Needs no key when the server listens on loopback and has no --url.
      x-role: hook
      security: [{key: []}, {}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}}
      responses:
        "200": {description: The verdict., content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}}
        "400": &error {$ref: "#/components/responses/Error"}
        "401": *error
        "403": *error
        "404": *error
        "413": *error
        "503": *error
  /checks:
    post:
      operationId: checkCall
      summary: Decide and audit all the checks of one tool call
      description: >
        Every check is decided before any is audited. If one is denied, none raises an approval.
        The body may be 32 MiB. It needs a key when /check does.
      x-role: hook
      security: [{key: []}, {}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [checks]
              properties: {checks: {type: array, minItems: 1, maxItems: 20000, items: {$ref: "#/components/schemas/Request"}}}
      responses:
        "200":
          description: A decision for each check, in order.
          content:
            application/json:
              schema:
                type: object
                required: [decisions]
                properties: {decisions: {type: array, items: {$ref: "#/components/schemas/Decision"}}}
        default: *error
  /status/{id}:
    get:
      operationId: status
      summary: Report an approval, or wait for its answer
      x-role: hook
      parameters: [&id {$ref: "#/components/parameters/id"}, &wait {$ref: "#/components/parameters/wait"}]
      responses:
        "200": {description: Its state., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: *error
  /withdraw/{id}:
    post:
      operationId: withdraw
      summary: Take back the caller's own request
      x-role: hook
      parameters: [*id]
      responses: &answered
        "200": {description: Done now or earlier., content: {application/json: {schema: {$ref: "#/components/schemas/Answered"}}}}
        "409": *error
        default: *error
  /diff/{id}:
    post:
      operationId: sendDiff
      summary: Show what the caller's own held write would change, until it is answered
      x-role: hook
      parameters: [*id]
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {diff: {type: string}}}}}}
      responses:
        "200": {description: The approval has a diff. The first one stays., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: *error
  /fate/{id}:
    post:
      operationId: reportFate
      summary: Say that the caller's own held call ran, was refused in the agent's prompt, or has waited too long
      description: A pending approval ends, and cannot be spent afterwards. Until it has ended, only a promptable one takes ran and denied.
      x-role: hook
      parameters: [*id]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [outcome], properties: {outcome: {type: string, enum: [ran, denied, expired]}}}}}}
      responses:
        "200": {description: It is noted., content: {application/json: {schema: {type: object, properties: {id: {type: string}, status: {type: string}}}}}}
        default: *error
  /records:
    post:
      operationId: submitRecords
      summary: Audit decisions that were made without the server
      x-role: hook
      requestBody:
        required: true
        content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/OfflineRecord"}}}}
      responses:
        "200":
          description: How many of them were new.
          content: {application/json: {schema: {type: object, required: [added], properties: {added: {type: integer}}}}}
        default: *error
  /tool-scope:
    get:
      operationId: toolScope
      summary: Look a tool up in the policy's tool_scope_map
      x-role: hook
      security: [{key: []}, {}]
      parameters: [{name: tool, in: query, schema: {type: string}}]
      responses:
        "200":
          description: Its scope, if the map has one.
          content: {application/json: {schema: {type: object, properties: {scope: {type: string}}}}}
        default: *error

  /approvals:
    get:
      operationId: listApprovals
      summary: List the pending approvals, oldest first
      x-role: anyone
      parameters:
        - {name: resolved, in: query, schema: {type: boolean}, description: List the 100 that ended last instead.}
        - {name: after, in: query, schema: {type: string}, description: Start after the approval with this id.}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, default: 1000}, description: At most 1000 count.}
      responses:
        "200": {description: "The approvals. If more wait, the header Link names the next page, and X-Total-Count says how many.", content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Approval"}}}}}
        default: *error
  /approvals/{id}:
    get:
      operationId: getApproval
      summary: Show one approval
      x-role: anyone
      parameters: [*id]
      responses:
        "200": {description: The approval., content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        default: *error
  /approve/{id}:
    post:
      operationId: approve
      summary: Approve a held request
      x-role: member
      parameters: [*id]
      requestBody: &answer {content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}}
      responses: *answered
  /deny/{id}:
    post:
      operationId: deny
      summary: Deny a held request
      x-role: member
      parameters: [*id]
      requestBody: *answer
      responses: *answered
  /grants:
    get:
      operationId: listGrants
      summary: List the approvals for a whole session that are in force, newest first
      x-role: anyone
      responses:
        "200": {description: The approvals., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Approval"}}}}}
        default: *error
  /grants/{id}:
    delete:
      operationId: revokeGrant
      summary: Take back an approval for a whole session
      x-role: member
      parameters: [*id]
      responses: *answered

  /audit:
    get:
      operationId: listRecords
      summary: Read the audit log
      x-role: anyone
      parameters:
        - {name: agent_id, in: query, schema: {type: string}}
        - {name: session_id, in: query, schema: {type: string}}
        - {name: family, in: query, schema: {type: boolean}, description: Widen session_id to its children.}
        - {name: decision, in: query, schema: {$ref: "#/components/schemas/Verdict"}}
        - {name: scope, in: query, schema: {type: string}}
        - {name: transport, in: query, schema: {type: string}}
        - {name: rule, in: query, schema: {type: string}}
        - {name: key, in: query, schema: {type: string}}
        - {name: person, in: query, schema: {type: string}}
        - {name: trial, in: query, schema: {type: string}, description: "Only the checks that this version, on trial, would have decided differently."}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
        - {name: q, in: query, schema: {type: string}, description: Words that must all occur. The last may be the start of a word.}
        - {name: outcome, in: query, schema: {type: string}, description: "A record's outcome, or several with commas between them."}
        - &since {$ref: "#/components/parameters/since"}
        - &until {$ref: "#/components/parameters/until"}
        - {name: after, in: query, schema: {type: integer, minimum: 0}, description: Only records with a greater seq.}
        - {name: before, in: query, schema: {type: integer, minimum: 0}, description: Only records with a lesser seq.}
        - &limit {$ref: "#/components/parameters/limit"}
        - {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - {name: order, in: query, schema: {type: string, enum: [desc, asc], default: desc}, description: By seq.}
        - *wait
      responses:
        "200": {description: The records., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Record"}}}}}
        default: *error
  /audit/verify:
    get:
      operationId: verify
      summary: Check the hash chain
      x-role: viewer
      responses:
        "200": {description: Intact or not., content: {application/json: {schema: {$ref: "#/components/schemas/Verification"}}}}
        default: *error
  /audit/prune:
    post:
      operationId: prune
      summary: Remove the records that were written before a time
      x-role: admin
      parameters:
        - {name: until, in: query, required: true, schema: {type: string}}
        - {name: dry_run, in: query, schema: {type: boolean}}
      responses:
        "200":
          description: How many.
          content: {application/json: {schema: {type: object, required: [removed], properties: {removed: {type: integer}}}}}
        default: *error
  /stats:
    get:
      operationId: stats
      summary: Count verdicts over time, and the busiest rules; by default for the last day
      x-role: viewer
      parameters:
        - *since
        - *until
        - {name: step, in: query, schema: {type: string, default: 1h}, description: "Whole minutes: 5m, 1h, 1d."}
        - {name: edges, in: query, schema: {type: string}, description: "In place of those three: the bounds of the steps, in whole minutes, with commas between them."}
      responses:
        "200": {description: The counts., content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}}
        default: *error
  /sessions:
    get:
      operationId: listSessions
      summary: List the latest agent sessions
      x-role: viewer
      parameters:
        - *limit
        - {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - {name: q, in: query, schema: {type: string}, description: "Parts of a session's id, agent or folder, or words of its records."}
        - {name: session_id, in: query, schema: {type: string}, description: List this session and all its children instead.}
      responses:
        "200": {description: The sessions., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Session"}}}}}
        default: *error
  /policy:
    get:
      operationId: getPolicy
      summary: Show the policy in force
      x-role: viewer
      responses:
        "200": {description: The policy., content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}}
        default: *error

  /keys:
    get:
      operationId: listKeys
      summary: List the tenant's named keys
      x-role: admin
      responses:
        "200": {description: The keys., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Key"}}}}}
        default: *error
    post:
      operationId: addKey
      summary: Make a key
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                role: {type: string, enum: [hook, viewer, approver, admin]}
                person: {type: string}
                for: {type: string, description: "How long it lasts, such as 90d. The default is until it is revoked."}
      responses: &key
        "200": {description: The key., content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        default: *error
  /keys/{name}:
    delete:
      operationId: revokeKey
      summary: Revoke a key
      x-role: admin
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses: *key
  /keys/{name}/person:
    put:
      operationId: confirmKey
      summary: Say whom a key belongs to
      tags: [team]
      x-role: admin
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [person], properties: {person: {type: string}}}}}}
      responses: *key
  /tenants:
    get:
      operationId: listTenants
      summary: List the tenants
      x-role: operator
      responses:
        "200": {description: The tenants., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Tenant"}}}}}
        default: *error
    post:
      operationId: addTenant
      summary: Make a tenant
      x-role: operator
      requestBody: &tenantBody {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}}
      responses: &tenant
        "200": {description: The tenant., content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}}
        default: *error
  /tenants/{id}:
    put:
      operationId: setTenantPolicy
      summary: Replace a tenant's policy
      x-role: operator
      parameters: [*id]
      requestBody: *tenantBody
      responses: *tenant
    delete:
      operationId: removeTenant
      summary: Delete a tenant with its keys and data
      x-role: operator
      parameters: [*id]
      responses: *tenant
  /identity:
    get:
      operationId: identity
      summary: Say whom the server takes the caller for
      x-role: anyone
      responses:
        "200": {description: The caller., content: {application/json: {schema: {$ref: "#/components/schemas/Identity"}}}}
        default: *error

  /invites:
    get:
      operationId: listInvites
      tags: [team]
      summary: List the tenant's invites
      x-role: admin
      responses:
        "200": {description: The invites., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Invite"}}}}}
        default: *error
    post:
      operationId: addInvite
      tags: [team]
      summary: Make an invite
      x-role: admin
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewInvite"}}}}
      responses:
        "200": {description: The invite with its token., content: {application/json: {schema: {$ref: "#/components/schemas/Invite"}}}}
        default: *error
  /invites/{id}:
    delete:
      operationId: revokeInvite
      tags: [team]
      summary: Revoke an invite
      x-role: admin
      parameters: [*id]
      responses:
        "200": {description: The invite., content: {application/json: {schema: {$ref: "#/components/schemas/Invite"}}}}
        default: *error
  /join:
    servers: [{url: /v1}]
    post:
      operationId: join
      tags: [team]
      summary: Trade an invite's token for a hook key
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Join"}}}}
      responses:
        "200": {description: The key and the tenant's policy., content: {application/json: {schema: {$ref: "#/components/schemas/Joined"}}}}
        default: *error
  /sync:
    post:
      operationId: sync
      tags: [team]
      summary: Report on a laptop, and wait for a policy other than the laptop's
      x-role: hook
      parameters: [*wait]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
      responses:
        "200": {description: The policy. It has no text if the laptop has it already., content: {application/json: {schema: {$ref: "#/components/schemas/Bundle"}}}}
        default: *error
  /batches:
    post:
      operationId: submitBatch
      tags: [team]
      summary: Append a stretch of a laptop's audit log
      description: The batch is written whole if it starts where the last one of that log ended, and else not at all.
      x-role: hook
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
      responses:
        "200": {description: How far the server has that log., content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}}
        default: *error
  /fleet:
    get:
      operationId: listLaptops
      tags: [team]
      summary: List the tenant's laptops
      x-role: viewer
      responses:
        "200": {description: One for each hook key that is not revoked., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Laptop"}}}}}
        default: *error
  /policy/versions:
    get:
      operationId: listPolicyVersions
      tags: [team]
      summary: List the policy's versions, newest first
      x-role: viewer
      responses:
        "200": {description: The versions without their texts., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/PolicyVersion"}}}}}
        default: *error
  /policy/versions/{id}:
    get:
      operationId: getPolicyVersion
      tags: [team]
      summary: Show a version, by its number or its hash
      x-role: viewer
      parameters: [*id]
      responses:
        "200": {description: The version., content: {application/json: {schema: {$ref: "#/components/schemas/PolicyVersion"}}}}
        default: *error
  /policy/rollback:
    post:
      operationId: rollback
      tags: [team]
      summary: Put an earlier policy back in force
      description: In the tenant local it rewrites the policy file, and needs the server's own admin key.
      x-role: admin
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Rollback"}}}}
      responses:
        "200": {description: The new entry., content: {application/json: {schema: {$ref: "#/components/schemas/PolicyVersion"}}}}
        default: *error
  /policy/trial:
    get:
      operationId: getTrial
      tags: [team]
      summary: Show the trial, and what it would have decided differently
      x-role: viewer
      responses:
        "200": {description: The trial. It is empty if there is none., content: {application/json: {schema: {$ref: "#/components/schemas/Trial"}}}}
        default: *error
    put:
      operationId: startTrial
      tags: [team]
      summary: Run a policy beside the one in force
      x-role: admin
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Trial"}}}}
      responses:
        "200": {description: The trial., content: {application/json: {schema: {$ref: "#/components/schemas/Trial"}}}}
        default: *error
    delete:
      operationId: stopTrial
      tags: [team]
      summary: End the trial
      x-role: admin
      responses:
        "200": {description: The trial., content: {application/json: {schema: {$ref: "#/components/schemas/Trial"}}}}
        default: *error
  /policy/promote:
    post:
      operationId: promote
      tags: [team]
      summary: Put the policy on trial in force
      description: In the tenant local it rewrites the policy file, and needs the server's own admin key.
      x-role: admin
      responses:
        "200": {description: The new entry., content: {application/json: {schema: {$ref: "#/components/schemas/PolicyVersion"}}}}
        default: *error

  /sign-in-links:
    post:
      operationId: makeSignInLink
      tags: [dashboard]
      summary: Get a token that signs in once, within five minutes
      x-role: viewer
      responses: &token
        "200": {description: The token., content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
        default: *error
  /sign-in:
    post:
      operationId: signIn
      tags: [dashboard]
      summary: Trade a link's token for a session's, which is then sent in place of the key
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
      responses: *token
  /sign-out:
    post:
      operationId: signOut
      tags: [dashboard]
      summary: End the session that the request comes with
      x-role: anyone
      responses:
        "204": {description: It has ended.}
        default: *error
  /events:
    get:
      operationId: events
      tags: [dashboard]
      summary: Follow what changes in the tenant
      x-role: anyone
      responses:
        "200": {description: "Server-sent events whose data is approvals, audit or policy.", content: {text/event-stream: {}}}
        default: *error
  /try:
    post:
      operationId: try
      tags: [dashboard]
      summary: Explain the policy's verdict on a request, and hold, count and audit nothing
      x-role: viewer
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}}
      responses:
        "200": {description: The verdict and its pieces., content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}}
        default: *error
  /rule:
    post:
      operationId: describeRule
      tags: [dashboard]
      summary: Describe a rule. A request that it has decided helps to find it
      x-role: viewer
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {id: {type: string}, request: {$ref: "#/components/schemas/Request"}}}}}}
      responses:
        "200": {description: The rule., content: {application/json: {schema: {$ref: "#/components/schemas/Rule"}}}}
        default: *error
  /locate:
    post:
      operationId: locate
      tags: [dashboard]
      summary: Find the targets of a command's pieces in its text
      x-role: anyone
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {request: {$ref: "#/components/schemas/Request"}, targets: {type: array, items: {type: string}}}}}}
      responses:
        "200":
          description: Where they stand, in UTF-16 units.
          content: {application/json: {schema: {type: array, items: {type: object, properties: {start: {type: integer}, end: {type: integer}}}}}}
        default: *error
  /audit/export:
    get:
      operationId: exportRecords
      tags: [dashboard]
      summary: Download every record that passes the filters of /audit, oldest first
      x-role: anyone
      parameters: [{name: format, in: query, schema: {type: string, enum: [jsonl, csv], default: jsonl}}]
      responses:
        "200": {description: The records., content: {application/jsonl: {}, text/csv: {}}}
        default: *error
  /key-owner:
    get:
      operationId: keyOwner
      tags: [dashboard]
      summary: Say which tenant a key belongs to. This route alone is not under /v1/t
      responses:
        "200": {description: Its owner., content: {application/json: {schema: {$ref: "#/components/schemas/Identity"}}}}
        default: *error
  /exceptions:
    get:
      operationId: listExceptions
      tags: [dashboard]
      summary: List the user's exceptions. Only a local server has this route and the next ones
      x-role: admin
      responses:
        "200": {description: The exceptions., content: {application/json: {schema: &exceptions {type: array, items: {$ref: "#/components/schemas/Exception"}}}}}
        default: *error
    post:
      operationId: proposeException
      tags: [dashboard]
      summary: Propose the exceptions with which a held request would pass; given that proposal's id, add them
      x-role: admin
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {request: {$ref: "#/components/schemas/Request"}, proposal: {type: string}}}}}}
      responses:
        "200": {description: The proposal., content: {application/json: {schema: {type: object, properties: {id: {type: string}, exceptions: *exceptions}}}}}
        default: *error
  /exceptions/{id}:
    delete:
      operationId: removeException
      tags: [dashboard]
      summary: Remove one of the user's exceptions
      x-role: admin
      parameters: [*id]
      responses:
        "200": {description: It is gone., content: {application/json: {schema: {type: object}}}}
        default: *error
  /pause:
    get:
      operationId: getPause
      tags: [dashboard]
      summary: Say until when holds are paused
      x-role: admin
      responses: &pause
        "200": {description: The pause's end if there is one., content: {application/json: {schema: {type: object, properties: {until: {$ref: "#/components/schemas/Time"}}}}}}
        default: *error
    delete:
      operationId: resume
      tags: [dashboard]
      summary: End the pause
      x-role: admin
      responses: *pause

  /snapshots/{id}:
    parameters: &snapshot [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: planRestore
      tags: [undo]
      summary: Say what restoring a snapshot would change; only a server on loopback has this
      x-role: operator
      responses: &restore
        "200":
          description: The changes. They name files, and hold no content.
          content:
            application/json:
              schema:
                type: object
                required: [id, files, git]
                properties:
                  id: {type: string}
                  files: {type: array, items: {type: object, properties: {action: {type: string, enum: [restore, remove]}, path: {type: string}, note: {type: string}}}}
                  git: {type: array, items: {type: string}}
                  kept: {type: array, items: {type: string}, description: Files whose later edits stay.}
                  skipped: {type: array, items: {type: string}, description: What was too large to be saved.}
                  problems: {type: array, items: {type: string}}
                  replaced: {type: string, description: The snapshot that takes a restore back.}
        default: *error
  /snapshots/{id}/restore:
    parameters: *snapshot
    post:
      operationId: restore
      tags: [undo]
      summary: Restore a snapshot; only a server on loopback has this
      x-role: operator
      responses: *restore

  /openapi.yaml:
    get:
      operationId: openAPI
      summary: Get this document
      x-role: hook
      responses:
        "200": {description: This document., content: {application/yaml: {}}}
        default: *error
  /health:
    servers: [{url: /}]
    get:
      operationId: health
      summary: Say whether checks can be answered
      security: []
      responses:
        "200": {description: They can., content: &health {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: The audit log cannot be written., content: *health}
        "403": *error
  /metrics:
    servers: [{url: /}]
    get:
      operationId: metrics
      summary: Get this replica's metrics, with an admin key of the local tenant
      x-role: admin
      responses:
        "200": {description: Prometheus text., content: {text/plain: {}}}
        default: *error

components:
  securitySchemes:
    key: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    wait: {name: wait, in: query, schema: {type: number, minimum: 0}, description: Seconds to hold the reply while there is nothing to tell; at most 60 count.}
    since: {name: since, in: query, schema: {type: string}, description: "Inclusive: RFC 3339, a date, or an age such as 2h or 7d."}
    until: {name: until, in: query, schema: {type: string}, description: Exclusive; written like since.}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 0, default: 100}, description: At most 1000 count.}
  responses:
    Error:
      description: >
        400 bad input; 401 missing or wrong key; 403 too weak a key, or a foreign
        origin or host; 404 no such thing; 409 conflict; 413 over 1 MiB; 503 the database failed.
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
  schemas:
    Time: {type: string, format: date-time}
    Verdict: {type: string, enum: [ALLOW, DENY, REQUIRE_APPROVAL]}
    Outcome: {type: string, enum: [approved, denied, expired, withdrawn, revoked]}
    Kind: {type: string, enum: [check, approval, run, guard, retention, test, admin]}
    Request:
      type: object
      required: [scope]
      properties:
        schema_version: {type: string, enum: [v1]}
        scope: {type: string, example: shell}
        action: &text {type: string}
        command: *text
        path: *text
        domain: *text
        url: *text
        agent_id: *text
        session_id: *text
        parent_session_id: *text
        est_cost: {type: number, minimum: 0, description: Dollars.}
        meta: {type: object, maxProperties: 64, additionalProperties: true, description: Strings. /check takes any other value as its JSON text.}
        approval_id: {type: string, description: Spend this approval.}
    Decision:
      type: object
      required: [schema_version, decision, reason, matched_rule]
      properties:
        schema_version: {type: string, enum: [v1]}
        decision: &verdict {$ref: "#/components/schemas/Verdict"}
        reason: *text
        matched_rule: *text
        matched: {type: string, description: The piece of the request that the rule matched.}
        approval_id: *text
        approval_url: *text
        snapshot: {type: boolean, description: The caller is to save what the call would destroy before it runs.}
        layer: &layer {type: string, enum: [pack, policy, user, project, team], description: Where the rule or exception is written.}
        rule_file: *text
        rule_line: {type: integer}
        lifted: &lifted {type: string, description: The rule that an exception or the pause has set aside.}
        second_person: {type: boolean, description: Someone other than the caller must approve.}
        promptable: {type: boolean, description: The agent's own prompt may answer this held call too.}
        also_held: {type: string, description: "For that prompt: the other held pieces, one on each line."}
        unaudited: {type: boolean, description: The server could not write this check to its log.}
    Explanation:
      type: object
      required: [schema_version, decision, reason, matched_rule, pieces]
      properties:
        schema_version: {type: string, enum: [v1]}
        decision: *verdict
        reason: *text
        matched_rule: *text
        matched: *text
        layer: *layer
        rule_file: *text
        rule_line: {type: integer}
        lifted: *lifted
        second_person: {type: boolean}
        file: {type: string, description: Always empty.}
        pieces: {type: array, nullable: true, items: {$ref: "#/components/schemas/Piece"}}
        rules_of: {type: string, description: The agent whose block applied. Without it the base rules did.}
        agents: {type: array, items: *text, description: Those that have a block.}
        suggestion: {type: string, description: The agent that an unknown id may have meant.}
    Exception:
      type: object
      required: [id, scope, allows]
      properties: {id: *text, scope: *text, allows: *text, project: *text, until: {$ref: "#/components/schemas/Time"}, file: *text, line: {type: integer}}
    Rule:
      type: object
      required: [id, scope, verdict]
      properties:
        {id: *text, scope: *text, verdict: *verdict, matches: *text, message: *text, layer: *text, file: *text, line: {type: integer},
         until: {$ref: "#/components/schemas/Time"}}
    Piece:
      type: object
      required: [scope, target]
      properties:
        scope: *text
        action: *text
        target: *text
        decision: *verdict
        matched_rule: *text
        reason: *text
        line: {type: integer, description: The rule's line in its file.}
        file: *text
        layer: *layer
        lifted: *lifted
    Status:
      type: object
      required: [id, status]
      properties:
        id: *text
        status: {type: string, enum: [pending, resolved]}
        decision: *verdict
        outcome: &outcome {$ref: "#/components/schemas/Outcome"}
        note: *text
        reason: {type: string, description: "How it ended, in words for the agent."}
    Answer:
      type: object
      properties:
        note: {type: string, maxLength: 2000, description: Passed on to the agent.}
        for_session: {type: boolean, description: Also approve the same request for the rest of its session.}
    Answered:
      type: object
      required: [id, status]
      properties: {id: *text, status: *outcome}
    Approval:
      type: object
      required: [id, tenant_id, request, result, created_at, expires_at]
      properties:
        id: *text
        tenant_id: *text
        request: &request {$ref: "#/components/schemas/Request"}
        result: &decision {$ref: "#/components/schemas/Decision"}
        key: &keyName {type: string, description: The name of the caller's key.}
        created_at: &time {$ref: "#/components/schemas/Time"}
        expires_at: *time
        outcome: *outcome
        resolved_at: *time
        resolved_by: *text
        note: *text
        for_session: &flag {type: boolean}
        pieces: {type: array, items: {$ref: "#/components/schemas/Piece"}, description: Every part that is held.}
        diff: {type: string, description: What a write would change; only while pending.}
    Record:
      type: object
      required: [seq, kind, timestamp, tenant_id, agent_id, session_id, transport, request, result, duration_ms]
      properties:
        seq: &count {type: integer}
        id: *text
        kind: {$ref: "#/components/schemas/Kind"}
        timestamp: *time
        tenant_id: *text
        agent_id: *text
        session_id: *text
        transport: *text
        request: *request
        result: *decision
        duration_ms: {type: number}
        outcome: {type: string, enum: [allowed, held, denied, approved, ran, expired, withdrawn, revoked, flagged, pruned, test, admin]}
        offline: {type: boolean, description: The caller decided and reported afterwards.}
        key: *keyName
        person: {type: string, description: "Whom the key belongs to, or who signed in."}
        policy_version: {type: string, description: The version of the policy that decided.}
        by_laptop: {type: boolean, description: "In a team's log: a laptop reached the verdict, with the team's policy or its own rules."}
        forwarded: {type: boolean, description: "In a laptop's log: the team's server decided, and has a record of its own."}
        trial:
          type: object
          description: Present when the policy on trial would have given another verdict.
          properties: {version: *text, was: *verdict, decision: *verdict, matched_rule: *text}
        approval:
          type: object
          properties: {outcome: *outcome, resolved_at: *time, resolved_by: *text, note: *text, for_session: *flag}
    OfflineRecord:
      type: object
      required: [timestamp, request, result]
      properties:
        id: {type: string, description: A second record with this id is ignored. The default is a hash of the record.}
        kind: {type: string, description: check (the default) or guard.}
        timestamp: *time
        request: *request
        result: {type: object, required: [decision], properties: {decision: *verdict, reason: *text, matched_rule: *text, matched: *text}}
        duration_ms: {type: number}
    Verification:
      type: object
      required: [ok, records]
      properties:
        ok: *flag
        records: {type: integer, description: Intact records before the first problem.}
        pruned: {type: integer, description: The last record that retention removed.}
        seq: {type: integer, description: The first record that was changed or removed.}
        problem: *text
        key_in_database: *flag
    Stats:
      type: object
      required: [total, buckets, rules]
      properties:
        total: {type: object, properties: {allowed: *count, held: *count, denied: *count}}
        buckets: {type: array, items: {type: object, properties: {start: *time, allowed: *count, held: *count, denied: *count}}}
        rules: {type: array, items: {type: object, properties: {rule: *text, decision: *verdict, count: *count}}}
    Session:
      type: object
      required: [id, agent_id, first, last, allowed, held, denied]
      properties:
        {id: *text, parent: *text, agent_id: *text, cwd: *text, first: *time, last: *time, cost: {type: number},
         allowed: *count, held: *count, denied: *count}
    Policy:
      type: object
      required: [source, text, loaded_at]
      properties:
        source: *text
        text: *text
        loaded_at: *time
        version: {type: string, description: The first 12 digits of the SHA-256 of the whole text.}
        error: {type: string, description: Why a newer text is not in force.}
    Key:
      type: object
      required: [name, tenant_id, role, created_at]
      properties:
        name: *text
        tenant_id: *text
        role: {type: string, enum: [hook, viewer, approver, admin]}
        person: *text
        unconfirmed: &unconfirmed {type: boolean, description: The person is only the laptop's own word.}
        host: *text
        expires_at: *time
        created_at: *time
        revoked_at: *time
        key: {type: string, description: The secret; only in the reply that makes the key.}
    Token:
      type: object
      required: [token]
      properties: {token: *text, expires_at: *time}
    Tenant:
      type: object
      required: [id]
      properties:
        id: *text
        policy: {type: string, description: The policy's text. Without one the server's own applies.}
        created_at: *time
    Health:
      type: object
      required: [status, version]
      properties:
        status: {type: string, enum: [ok, failing]}
        version: *text
        policy_stale: {type: boolean, description: The policy file is broken and an earlier text is in force.}
    Identity:
      type: object
      required: [tenant_id, role]
      properties: {tenant_id: *text, role: {type: string, enum: [hook, member, viewer, approver, admin, operator]}, key: *text, person: *text}
    NewInvite:
      type: object
      properties:
        person: {type: string, description: Without it each laptop names its own.}
        for: {type: string, default: 7d}
        uses: {type: integer, default: 1}
    Invite:
      type: object
      required: [id, tenant_id, uses, used, created_by, created_at, expires_at]
      properties:
        {id: *text, tenant_id: *text, person: *text, uses: *count, used: *count, created_by: *text, created_at: *time,
         expires_at: *time, revoked_at: *time, token: {type: string, description: Only in the reply that makes the invite.}}
    Join:
      type: object
      required: [token, host]
      properties: {token: *text, person: *text, host: *text, dry_run: {type: boolean, description: Leave the invite unused and make no key.}}
    Joined:
      type: object
      required: [key, policy]
      properties: {key: {$ref: "#/components/schemas/Key"}, policy: {$ref: "#/components/schemas/Bundle"}}
    Bundle:
      type: object
      required: [version, text]
      properties:
        version: *text
        text: {type: string, description: The policy without its notifications.}
        trial: {type: object, properties: {version: *text, text: *text}}
    Report:
      type: object
      properties: &report
        host: *text
        version: {type: string, description: "Vanzik's. Without it, the report is not kept."}
        policy_version: *text
        trial_version: *text
        problem: {type: string, description: Why the laptop could not load a newer policy.}
        unsent: {type: integer, description: Records that it has yet to send.}
        agents: {type: array, items: {type: object, properties: {id: *text, guarded: *flag, state: *text, only: *text}}}
    Laptop:
      type: object
      required: [key, quiet, behind]
      properties:
        <<: *report
        key: *text
        person: *text
        unconfirmed: *unconfirmed
        last_seen: *time
        quiet: {type: boolean, description: Not heard from for five minutes.}
        behind: {type: boolean, description: It reported another policy than the one in force.}
    Batch:
      type: object
      required: [log, after, through]
      properties:
        log: {type: string, maxLength: 64, description: The laptop's random name for its log.}
        after: {type: integer, description: Where the last batch ended.}
        through: {type: integer, description: Where this one ends.}
        sent_at: {type: string, format: date-time, description: By the laptop's clock. It lets the server correct the timestamps.}
        records: {type: array, nullable: true, maxItems: 1000, items: {$ref: "#/components/schemas/OfflineRecord"}}
    Receipt:
      type: object
      required: [accepted, through]
      properties: {accepted: *flag, through: *count}
    PolicyVersion:
      type: object
      required: [number, version, by, created_at]
      properties: {number: *count, version: *text, by: *text, created_at: *time, note: *text, text: *text}
    Rollback:
      type: object
      properties: {to: {type: string, description: A number or a version. The default is the one before the newest.}}
    Trial:
      type: object
      properties:
        version: *text
        text: {type: string, description: Only in the request that starts the trial.}
        by: *text
        created_at: *time
        differences:
          type: array
          items: {type: object, properties: {was: *verdict, decision: *verdict, rule: *text, count: *count, example: *text}}
        partial: {type: boolean, description: Only the newest 10000 are counted.}
