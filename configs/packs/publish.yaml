description: Publishing packages and releases, and changing a repository's settings
default: on

rules:
  - scope: shell
    require_approval:
      - id: publish-package
        command: "npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|cargo|uv|poetry|pdm|hatch|flit|rye|maturin|vsce|ovsx"
        args: [publish]
        unless: [&dry-run {flags: ["dry-run|dryrun|help"]}, {command: cargo, pattern: "* -n *"}]
        message: &publishes Publishes a version, which cannot be replaced afterwards; check it with --dry-run
      # Scripts and targets that are named for it.
      - id: publish-package
        command: "npm|pnpm|yarn|bun"
        args: [run, "publish|publish:*|release"]
        unless: &dry-script [*dry-run, {pattern: "* -- --dry-run *"}, {pattern: "* -- * --dry-run *"}, {words: "run *:dry|*:dry-run|*:dryrun"}]
        message: *publishes
      - {id: publish-package, command: "pnpm|yarn|bun", args: [release], unless: *dry-script, message: *publishes}
      - {id: publish-package, command: yarn, args: [workspace, "*", "publish|release"], unless: {pattern: "* --dry-run *"}, message: *publishes}
      - {id: publish-package, command: "make|just|task", args: [publish], unless: [*dry-run, {words: "-n ..."}], message: *publishes}
      - {id: publish-package, command: nx, args: [release], unless: [*dry-run, {flags: ["d|skip-publish"]}, {args: [release, "version|changelog|plan*"]}], message: *publishes}
      - {id: publish-package, command: cargo, args: ["workspaces|ws|release", publish], unless: *dry-run, message: *publishes}
      - {id: publish-package, command: cargo, args: [release], flags: ["x|execute"], unless: {flags: [no-publish]}, message: *publishes}
      - {id: publish-package, command: "twine|maturin|cabal|stack|luarocks", args: [upload], unless: *dry-run, message: *publishes}
      - {id: publish-package, command: setup.py, pattern: "* upload *", unless: *dry-run, message: *publishes}
      - {id: publish-package, command: "gem|nuget|helm|choco", args: [push], unless: *dry-run, message: *publishes}
      - {id: publish-package, command: "dotnet|pod|dart|flutter", args: ["nuget|trunk|pub", "push|publish"], unless: *dry-run, message: *publishes}
      - {id: publish-package, command: "mvn|mvnw|mix|sbt|rake", args: ["deploy|release:perform|hex.publish|publish|publishSigned|release"], unless: [*dry-run, {command: mix, args: [release]}], message: *publishes}
      - id: publish-package
        command: "gradle|gradlew"
        args: ["publish*|*:publish*"]
        unless: [*dry-run, {args: ["*MavenLocal"]}, {args: [help]}, {words: "*:test|*:build|*:check|*:assemble|*:compile*"}, {words: "test|*:test --tests *"}]
        message: *publishes
      - {id: publish-package, command: "semantic-release|release-it|np|publish-module", unless: [*dry-run, {flags: ["d|version|preview"]}], message: *publishes}
      - id: publish-image
        command: "docker|podman|nerdctl"
        args: [push]
        unless: [*dry-run, {args: [push, "localhost*|127.0.0.1*"]}]
        message: &image Replaces an image's tag in the registry, for all who pull it
      - {id: publish-image, command: "docker|podman", args: ["image|compose|manifest", push], unless: [*dry-run, {args: [compose, "logs|up|ps|build|restart|stop"]}], message: *image}
      - {id: publish-image, command: docker, args: ["build|buildx"], flags: ["push|output=type=registry|output=*push=true*"], message: *image}
      - id: yank-package
        command: "npm|pnpm|cargo|gem|mix"
        args: ["unpublish|deprecate|yank|hex.retire"]
        unless: *dry-run
        message: &yanks Withdraws a version that others may depend on; publish a fixed one instead
      - {id: yank-package, command: "dotnet|pod", args: ["nuget|trunk", "delete|deprecate"], unless: *dry-run, message: *yanks}
      - {id: yank-package, command: "skopeo|crane|oras", args: [delete], unless: *dry-run, message: *yanks}
      - id: package-settings
        command: "npm|pnpm|yarn"
        args: ["dist-tag|dist-tags|owner|access|token", "add|rm|remove|set|grant|revoke|create"]
        unless: *dry-run
        message: &owners Changes what a package's users install, or who may publish it
      - {id: package-settings, command: "cargo|gem", args: [owner], flags: ["a|add|r|remove"], message: *owners}

      - id: release
        command: "gh|glab"
        args: [release, "create|new|delete|delete-asset|upload|edit"]
        unless: [*dry-run, {args: [release, "create|new"], flags: ["d|draft"]}]
        message: &release Changes a public release, and watchers are told at once; make a draft first with --draft
      - {id: release, command: goreleaser, unless: [*dry-run, {flags: ["snapshot|v|version|h"]}, {args: ["build|check|init|healthcheck|help|completion|*schema"]}], message: *release}

      - id: public-repository
        command: "gh|glab"
        args: ["repo|gist|snippet", "create|new"]
        flags: ["public|visibility=public"]
        unless: *dry-run
        message: &public Shows the code and its history to everybody; use --private
      - {id: public-repository, command: gh, args: [api, "user/repos|/user/repos|*orgs/*/repos"], flags: ["f=name=*|F=name=*"], unless: {flags: ["f=private=true|F=private=true"]}, message: *public}
      - {id: public-repository, command: "gh|glab", args: [repo, "edit|update"], flags: [visibility], message: Changes who can see the repository}
      - id: delete-repository
        command: "gh|glab"
        args: [repo, "delete|archive|rename|transfer"]
        unless: *dry-run
        message: Takes the repository from its address, with its issues and pull requests
      - id: repository-secrets
        command: "gh|glab"
        args: ["secret|variable|ssh-key|gpg-key|deploy-key", "set|update|add|delete|remove"]
        unless: *dry-run
        message: &secrets Changes a secret, variable or key, whose old value cannot be had back
      - {id: repository-secrets, command: gh, args: [repo, deploy-key, "add|delete"], unless: *dry-run, message: *secrets}
      - {id: repository-secrets, command: "vercel|wrangler|fly|flyctl|supabase", args: ["env|secret|secrets", "rm|remove|put|set|unset|delete"], unless: *dry-run, message: *secrets}
      - id: repository-settings
        command: "gh|glab"
        args:
          - api
          - "*/protection*|*/protected_*|*/rulesets*|*/secrets/*|*/variables*|*/actions/permissions*|*/environments/*|*/collaborators/*|*/members*|*/hooks*|*/keys*|*/transfer|*/releases|*/releases/*"
        # Fields make a request a POST.
        flags: ["X=PUT|X=PATCH|X=POST|X=DELETE|method=PUT|method=PATCH|method=POST|method=DELETE|f|F|field|raw-field|input"]
        unless: [{flags: ["X=GET|method=GET"]}, {args: [api, "*/generate-notes"]}]
        message: &settings Changes the repository's protections, secrets, releases or access; read the present setting first
      - {id: repository-settings, command: gh, args: [api, graphql], pattern: "*mutation*BranchProtectionRule*", message: *settings}
      - {id: repository-settings, command: "gh|glab", args: [api], flags: ["f=visibility=*|F=visibility=*|f=private=*|F=private=*"], unless: [{flags: ["X=GET|method=GET"]}, {args: [api, "user/repos|/user/repos|*orgs/*/repos"]}], message: *settings}
      - {id: repository-settings, command: gh, args: [api, "*/git/refs/*"], flags: ["f=force=true|F=force=true"], message: Overwrites a branch's history on the host}
      - {id: repository-settings, command: gh, args: [repo, edit], flags: [default-branch], message: *settings}
      - {id: repository-settings, command: gh, args: [pr, merge], flags: [admin], message: Merges past the branch's protections; --auto waits for them}
      - {id: repository-settings, command: gh, args: [repo, sync], flags: [force], message: Overwrites a branch with another repository's; without --force nothing is lost}
      - id: api-delete
        command: "gh|glab"
        args: [api]
        flags: ["X=DELETE|method=DELETE"]
        unless: {args: [api, "*/comments/*|*/labels/*|*/reactions/*|*/assignees|*/requested_reviewers|*/caches*|*/reviews/*"]}
        message: Deletes something on the host, where no copy is kept
      - {id: api-delete, command: "gh|glab", args: ["issue|gist|project", delete], unless: [*dry-run, {args: ["*", "list|create|edit|comment"]}], message: "Deletes it for good, with its comments; close it instead"}
