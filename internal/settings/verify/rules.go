package verify

import "github.com/vanzik/vanzik/internal/base/findings"

// The rules' ids, which manifests and scripts depend on.
const (
	guardMissing      = "guard-missing"
	guardDrifted      = "guard-drifted"
	guardDuplicated   = "guard-duplicated"
	guardAsync        = "guard-async"
	guardNarrowed     = "guard-narrowed"
	guardTimeout      = "guard-timeout"
	guardHomePath     = "guard-home-path"
	hookDrifted       = "hook-drifted"
	hookHomePath      = "hook-home-path"
	hookTimeout       = "hook-timeout"
	valueDrifted      = "value-drifted"
	fileIgnored       = "file-ignored"
	entryIgnored      = "entry-ignored"
	hooksOff          = "hooks-off"
	vanzikEnv         = "vanzik-env"
	modelRedirect     = "model-redirect"
	runsCode          = "runs-code"
	codeChanged       = "code-changed"
	guardWeakened     = "guard-weakened"
	denialDropped     = "denial-dropped"
	permissionWidened = "permission-widened"
	exceptionAdded    = "exception-added"
	secret            = "secret"
	promptsOff        = "prompts-off"
	manifestInvalid   = "manifest-invalid"
	acceptanceUnused  = "acceptance-unused"
)

// Rules describes every rule.
func Rules() []findings.Rule {
	return []findings.Rule{
		{ID: guardMissing, Summary: "A required Vanzik hook, or one of its entries, is missing"},
		{ID: guardDrifted, Summary: "A Vanzik hook differs from what Vanzik would write"},
		{ID: guardDuplicated, Summary: "A Vanzik hook is there more than once"},
		{ID: guardAsync, Summary: "The agent does not wait for a Vanzik hook"},
		{ID: guardNarrowed, Summary: "A Vanzik hook does not see every tool that it checks"},
		{ID: guardTimeout, Summary: "A Vanzik hook runs out of time too soon"},
		{ID: guardHomePath, Summary: "A Vanzik hook names a path on one person's machine"},
		{ID: hookDrifted, Summary: "A hook that the manifest declares is missing or differs"},
		{ID: hookHomePath, Summary: "Another hook names one person's home folder"},
		{ID: hookTimeout, Summary: "Another hook's timeout looks as if it were in the wrong unit"},
		{ID: valueDrifted, Summary: "A server, permission or setting that the manifest declares is missing or differs"},
		{ID: fileIgnored, Summary: "The agent ignores a whole settings file"},
		{ID: entryIgnored, Summary: "The agent skips, or may not accept, part of a settings file"},
		{ID: hooksOff, Summary: "A setting turns hooks off"},
		{ID: vanzikEnv, Summary: "The project sets a VANZIK_ variable"},
		{ID: modelRedirect, Summary: "The project sends the model's traffic elsewhere"},
		{ID: runsCode, Summary: "The project runs code once its folder is trusted"},
		{ID: codeChanged, Summary: "Code that the project runs is new or has changed"},
		{ID: guardWeakened, Summary: "A Vanzik hook was removed, or made less strict"},
		{ID: denialDropped, Summary: "A rule that denied or held calls is gone, or weaker"},
		{ID: permissionWidened, Summary: "An agent may do more without asking"},
		{ID: exceptionAdded, Summary: "The project's policy has a new exception"},
		{ID: secret, Summary: "A secret is written into a settings file"},
		{ID: promptsOff, Summary: "The project removes an agent's own prompts or sandbox"},
		{ID: manifestInvalid, Summary: "The manifest cannot be read"},
		{ID: acceptanceUnused, Summary: "The manifest accepts a finding that does not occur"},
	}
}
