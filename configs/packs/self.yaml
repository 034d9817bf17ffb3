description: Keeps an agent from loosening the rules
default: always

rules:
  - scope: filesystem
    deny:
      - id: vanzik-records
        guards: vanzik
        action: write
        paths: ["**/.vanzik/{trust.json,pause.json,team-policy.json,projects/**,asked/**}"]
        message: Only a person may trust a project, pause Vanzik or change the team's rules
      - id: vanzik-snapshots
        guards: vanzik
        paths: ["**/.vanzik/snapshots/**"]
        message: Snapshots hold copies of any file, secrets included; ask the user to run `vanzik undo`
    require_approval:
      - id: vanzik-rules
        guards: vanzik
        action: write
        paths: ["**/.vanzik.yaml", "**/.vanzik/policy*"]
        message: Changes the rules that guard this agent

  - scope: shell
    deny:
      - id: self-loosening
        guards: vanzik
        command: vanzik
        args: ["trust|pause"]
        unless: &help {words: ["help ...", "* --help|-h", "* * --help|-h"]}
        message: &only-a-person Only a person may loosen the rules; ask the user to run this
      - {id: self-loosening, guards: vanzik, command: vanzik, args: [rule, "allow|remove"], unless: *help, message: *only-a-person}
      - {id: self-loosening, guards: vanzik, command: vanzik, args: [approve], flags: [always], message: *only-a-person}
    require_approval:
      - id: vanzik-watch
        guards: vanzik
        command: vanzik
        args: [approvals]
        flags: ["w|watch"]
        unless: {flags: [json]}
        message: On a terminal, this answers approvals and adds exceptions
      - id: vanzik-unguard
        guards: vanzik
        command: vanzik
        args: ["mcp-gateway|confine", "unwrap|uninstall"]
        unless: {flags: ["dry-run|h|help"]}
        message: Takes a guard out of the agents' settings
      - id: vanzik-retention
        guards: vanzik
        command: vanzik
        args: [audit, retention, "*"]
        unless: {flags: ["dry-run|h|help"]}
        message: Has old records deleted from the audit log
      # A command of vanzik is held unless it is listed here.
      - id: vanzik-command
        guards: vanzik
        command: vanzik
        unless:
          - *help
          # These only read.
          - words:
              - ""
              - "--help|-h|--version|-v"
              - "check|explain|status|doctor|verify|test|replay|fleet|version|completion|__complete ..."
              - "policy validate|diff|schema|show|history ..."
              - "rule list|suggest ..."
              - "mcp list ..."
              - "rule|policy|undo|approvals"
              - "approvals grants|-* ..."
              - "undo --json"
              - "policy packs"
              - "policy packs *"
          # The core pack, or the policy's own rules, judge these.
          - words:
              - "setup|connect|disconnect|uninstall|apply|approve|deny|dashboard|keys ..."
              - "hook|read-outline|vr|llm-proxy|mcp-gateway|confine|trace ..."
              - "audit|server|guard|hooks|tenants"
              - "audit|server -* ..."
              - "audit export|prune|retention|verify ..."
              - "server logs|start|stop ..."
              - "guard check|hook|install|status|uninstall ..."
              - "hooks add|list|remove ..."
              - "tenants add|create|list|policy|remove ..."
              - "policy add|edit ..."
        message: This command may change how Vanzik guards your agents, or what is on the disk
