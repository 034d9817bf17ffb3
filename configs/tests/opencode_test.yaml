policy: ../opencode.yaml
home: /home/you
cwd: /home/you/project
tests:
  - name: a commit message is only text
    hook: opencode
    input: {tool_name: bash, tool_input: {command: "git commit -m \"Stop using rm -rf\""}}
    expect: ALLOW
  - name: a force push is held
    hook: opencode
    input: {tool_name: bash, tool_input: {command: git -C api push -uf origin main}}
    expect: REQUIRE_APPROVAL
    expect_rule: require_approval:shell:git-push-force
  - name: keys cannot be read
    hook: opencode
    input: {tool_name: read, tool_input: {filePath: /home/you/.ssh/id_ed25519}}
    expect: DENY
    expect_rule: deny:filesystem:key-folders
  - name: the agent's own hook settings are held
    hook: opencode
    input: {tool_name: write, tool_input: {filePath: /home/you/.config/opencode/plugins/vanzik.js}}
    expect: REQUIRE_APPROVAL
    expect_rule: require_approval:filesystem:hook-settings
