description: Reading credential files, and printing tokens
default: on

rules:
  - scope: filesystem
    require_approval:
      - id: credential-files
        guards: keys
        action: read
        paths:
          - "~/{.npmrc,.yarnrc.yml,.netrc,_netrc,.git-credentials,.pypirc,.pgpass,.my.cnf,.vault-token,.s3cfg,.boto,.terraformrc,.databrickscfg}"
          - "~/{.cargo/credentials*,.gem/credentials,.config/git/credentials,.composer/auth.json,.config/composer/auth.json,.config/pypoetry/auth.toml}"
          - "~/{.kube/config*,.docker/config.json,.config/containers/auth.json}"
          - "~/{.config/gh,AppData/Roaming/GitHub CLI}/hosts.yml"
          - "~/.config/{glab-cli/config.yml,hub,doctl/config.yaml,rclone/rclone.conf,sops/age/keys.txt,configstore/firebase-tools.json}"
          - "~/{.config,AppData/Roaming}/gcloud/{*credentials*,access_tokens.db,legacy_credentials/**}"
          - "~/{.kube,.docker,.azure,.config/gh,.config/gcloud}" # a search or a copy of the whole folder
          - "~/.azure/{*token*,service_principal_entries*}"
          - "~/{.terraform.d/credentials*,.pulumi/credentials.json,.fly/config.yml,.supabase/access-token,.cache/huggingface/token}"
          - "~/{.m2/settings*.xml,.gradle/gradle.properties,.oci/*.pem,.config/stripe/config.toml,.config/helm/registry/config.json,.railway/config.json}"
          - "~/{,.config/,.local/share/,Library/*/}{.wrangler/config/*.toml,com.vercel.cli/auth.json,netlify/config.json}"
        message: This file holds credentials; ask the tool whether it is logged in, as with `gh auth status`
      - id: agent-logins
        guards: keys
        action: read
        paths:
          - "**/.claude/{.,}credentials.json"
          - "**/.codex/{auth,.credentials}.json"
          - "**/.gemini/{oauth_creds,mcp-oauth-tokens*}.json"
          - "~/{.copilot/config.json,.config/github-copilot/*.json,.cursor/auth.json,.config/cursor/auth.json,.local/share/opencode/auth.json}"
        message: This file holds an agent's login, which no task needs

  # A token that goes into a variable, a file or a login is not printed, and passes.
  - scope: shell
    require_approval:
      - id: remote-dotenv
        via: "*"
        command: "cat|tac|nl|head|tail|less|more"
        args: [&dotenv "*.env|*.env.local|*.env.*.local|*.env.dev|*.env.development|*.env.staging|*.env.prod|*.env.production"]
        output: shown
        message: &remote-dotenv Prints another machine's secrets into the conversation; show only their names, with `cut -d= -f1`
      - id: remote-dotenv
        via: "*"
        command: "grep|egrep|rg"
        args: ["*", *dotenv]
        output: shown
        unless: {flags: ["c|q|l|L"]}
        message: *remote-dotenv
      - id: print-token
        guards: keys
        command: "gh|glab|fly|flyctl"
        args: [auth, token]
        output: shown
        unless: &help {flags: [help]}
        message: &token Prints a secret into the conversation; hand it straight to the command that needs it, with $(…)
      - {id: print-token, guards: keys, command: "gh|glab", args: [auth, status], flags: ["t|show-token"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: gcloud, args: [auth, "print-*-token"], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: gcloud, args: [secrets, versions, access], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: gcloud, args: ["alpha|beta", "secrets|auth", "access|print-*-token"], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: "gh|glab", args: [config, get, "*token"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: az, args: [account, get-access-token], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: az, args: [keyvault, secret, show], output: shown, unless: *help, message: *token}
      - id: print-token
        guards: keys
        command: aws
        args: ["*", "get-secret-value|get-login-password|get-authorization-token|get-session-token|get-token|assume-role*|export-credentials|create-access-key"]
        output: shown
        message: *token
      - {id: print-token, guards: keys, command: aws, args: [configure, get, "*secret*|*token*"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: aws, args: [ssm], flags: [with-decryption], output: shown, message: *token}
      - {id: print-token, guards: keys, command: "kubectl|oc", args: [config, view], flags: ["raw|flatten"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: "kubectl|oc", args: [create, token], output: shown, unless: *help, message: *token}
      - id: print-token
        guards: keys
        command: "kubectl|oc"
        args: [get, "secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets|*,secret,*|*,secrets,*"]
        flags: ["o=yaml|o=json*|o=go-template*|output=yaml|output=json*|output=go-template*"]
        output: shown
        unless: {flags: ["o=jsonpath={.metadata.name}|o=jsonpath={.items????metadata.name}"]}
        message: *token
      - {id: print-token, guards: keys, command: git, args: ["credential|credential-*", "fill|get"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: "npm|pnpm|yarn", args: [config, get, "*_auth*|*AuthToken"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: heroku, args: ["auth:token"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: vault, args: ["print|kv", "token|get"], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: vault, args: [read], output: shown, unless: [*help, {args: [read, "sys/*"]}], message: *token}
      - {id: print-token, guards: keys, command: oc, args: [whoami], flags: ["t|show-token"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: az, args: ["*", "keys|credential", "list|show"], output: shown, unless: [*help, {args: [ad]}], message: *token}
      - {id: print-token, guards: keys, command: az, args: [ad, sp, create-for-rbac], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: gcloud, args: [config, config-helper], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: pulumi, flags: [show-secrets], output: shown, message: *token}
      - {id: print-token, guards: keys, command: doppler, args: [secrets], output: shown, unless: [{flags: ["help|only-names"]}, {args: [secrets, "set|upload|delete"]}], message: *token}
      - {id: print-token, guards: keys, command: heroku, args: [config], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: heroku, args: ["config:get", "*TOKEN|*SECRET|*_KEY|*PASSWORD|DATABASE_URL"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: railway, args: [variables], output: shown, unless: [{flags: ["help|set"]}, {args: [variables, "set|delete"]}], message: *token}
      - {id: print-token, guards: keys, command: supabase, args: [projects, api-keys], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: rails, args: ["credentials:show"], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: op, args: [item, get], flags: [reveal], output: shown, message: *token}
      - {id: print-token, guards: keys, command: sops, flags: ["d|decrypt"], output: shown, unless: &to-file {flags: ["i|in-place|output"]}, message: *token}
      - {id: print-token, guards: keys, command: sops, args: [decrypt], output: shown, unless: [*help, *to-file], message: *token}
      - {id: print-token, guards: keys, command: op, args: [read], output: shown, unless: *help, message: *token}
      - {id: print-token, guards: keys, command: secret-tool, args: [lookup], output: shown, message: *token}
      - {id: print-token, guards: keys, command: security, args: ["find-*-password"], flags: ["w|g"], output: shown, message: *token}
      - {id: print-token, guards: keys, command: security, args: [dump-keychain], flags: [d], message: *token}
      - {id: print-token, guards: keys, command: gpg, flags: ["export-secret-keys|export-secret-subkeys"], output: shown, unless: {flags: [export]}, message: *token}
      - {id: print-token, guards: keys, command: printenv, args: ["*TOKEN|*SECRET|*_KEY|*PASSWORD"], output: shown, message: *token}
      - id: print-token
        guards: keys
        command: "grep|egrep|rg"
        piped_from: "env|printenv"
        args: ["*TOKEN*|*SECRET*|*KEY*|*PASSWORD*|*token|*secret*|*key|*api_key*|*password*"]
        output: shown
        unless: {flags: ["c|q|v|o"]}
        message: Prints secrets into the conversation; show only their names, with `cut -d= -f1`
      - id: print-token
        guards: keys
        command: "echo|printf"
        args:
          - "*$*_TOKEN|*$*_SECRET|*$*PASSWORD|*$*_API_KEY|*$*_SECRET_*KEY|*$*_ROLE_KEY|*$*_PRIVATE_KEY|*$*_MASTER_KEY|\
            *${*_TOKEN}|*${*_SECRET}|*${*PASSWORD}|*${*_API_KEY}|*${*_SECRET_*KEY}|*${*_ROLE_KEY}|*${*_PRIVATE_KEY}|*${*_MASTER_KEY}"
        output: shown
        unless: {args: ["*${#*|*$* *"]} # a length, or a sentence that ends in a name
        message: Prints a secret into the conversation; to see whether it is set, use `test -n`
