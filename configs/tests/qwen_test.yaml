policy: ../qwen.yaml
home: /home/you
cwd: /home/you/project
tests:
  - name: a commit message is only text
    hook: qwen
    input: {tool_name: run_shell_command, tool_input: {command: "git commit -m \"Stop using rm -rf\""}}
    expect: ALLOW
  - name: a force push is held
    hook: qwen
    input: {tool_name: run_shell_command, tool_input: {command: git -C api push -uf origin main}}
    expect: REQUIRE_APPROVAL
    expect_rule: require_approval:shell:git-push-force
  - name: keys cannot be read
    hook: qwen
    input: {tool_name: read_file, tool_input: {file_path: /home/you/.ssh/id_ed25519}}
    expect: DENY
    expect_rule: deny:filesystem:key-folders
  - name: the agent's own hook settings are held
    hook: qwen
    input: {tool_name: write_file, tool_input: {file_path: /home/you/.qwen/settings.json}}
    expect: REQUIRE_APPROVAL
    expect_rule: require_approval:filesystem:hook-settings
