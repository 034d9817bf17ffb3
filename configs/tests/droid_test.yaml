policy: ../droid.yaml
home: /home/you
cwd: /home/you/project
tests:
  - name: a commit message is only text
    hook: droid
    input: {tool_name: Execute, tool_input: {command: "git commit -m \"Stop using rm -rf\""}}
    expect: ALLOW
  - name: a force push is held
    hook: droid
    input: {tool_name: Execute, tool_input: {command: git -C api push -uf origin main}}
    expect: REQUIRE_APPROVAL
    expect_rule: require_approval:shell:git-push-force
  - name: keys cannot be read
    hook: droid
    input: {tool_name: Read, tool_input: {file_path: /home/you/.ssh/id_ed25519}}
    expect: DENY
    expect_rule: deny:filesystem:key-folders
  - name: the agent's own hook settings are held
    hook: droid
    input: {tool_name: Create, tool_input: {file_path: /home/you/.factory/hooks.json}}
    expect: REQUIRE_APPROVAL
    expect_rule: require_approval:filesystem:hook-settings
