# What each finding is called, and the secrets that are known by their spelling.
rules:
  sql-injection:
    title: SQL injection
    severity: critical
    fix: Pass the value as a bound parameter, not as part of the SQL text. Choose column names from a fixed list.
  command-injection:
    title: Command injection
    severity: critical
    fix: Run a fixed program with a list of arguments and no shell.
  code-evaluation:
    title: Code evaluation
    severity: critical
    fix: Parse the value as data, or choose from a fixed table of functions. Pass it to a template as a variable, not as its source.
  path-traversal:
    title: Path traversal
    severity: high
    fix: Keep only the base name, or resolve the path and refuse it unless it is inside the intended folder.
  ssrf:
    title: Server-side request forgery
    severity: high
    fix: Parse the URL and check its host against a fixed list, or put the value after a fixed host.
  xss:
    title: Cross-site scripting
    severity: high
    fix: Escape the value for HTML, or render it with a template that escapes by default.
  open-redirect:
    title: Open redirect
    severity: medium
    fix: Choose the target from a fixed list, or check that it has no host or an allowed one.
  unsafe-deserialisation:
    title: Unsafe deserialisation
    severity: critical
    fix: Use a format that holds only data, such as JSON, or the library's safe loader.
  private-key:
    title: Private key in a file
    severity: high
    fix: Read the key from the environment or a secret store, or keep it in a file that Git ignores.
  provider-token:
    title: Access token in a file
    severity: high
    fix: Read the token from the environment or a secret store, and replace it if it has been shared.
  tls-check-disabled:
    title: TLS certificate check disabled
    severity: medium
    fix: Leave the check on, and add the private authority's certificate if there is one.
  weak-password-hash:
    title: Fast hash of a password
    severity: medium
    fix: Hash passwords with Argon2, scrypt or bcrypt.
  unverified-token:
    title: Token signature not checked
    severity: medium
    fix: Verify the signature with a fixed algorithm before trusting the claims.
  weak-cipher:
    title: Broken cipher or mode
    severity: low
    fix: Use AES-GCM or ChaCha20-Poly1305.
  debug-server:
    title: Debugger enabled
    severity: low
    fix: Switch the debugger on from the environment, in development only.

# Tokens that have a provider's prefix are listed in server/mask/token.
secrets:
  - rule: private-key
    label: a private key
    contains: [PRIVATE KEY]
    matches: '-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"''+,`]|\\[rn]|[A-Za-z-]+: [^\n\\]*)*([A-Za-z0-9+/]{60,})'
  - rule: provider-token
    label: an AWS secret key
    contains: [secret_access_key, SECRET_ACCESS_KEY, ecretAccessKey]
    matches: '(?i)secret_?access_?key["'']?\s*[:=]\s*["'']?([A-Za-z0-9/+]{40})(?:["''\s]|$)'
